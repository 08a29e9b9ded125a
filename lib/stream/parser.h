/* The fields of lines, as records. */
#ifndef PROF_STREAM_PARSER_H
#define PROF_STREAM_PARSER_H
#include "base/mem.h"
#include "stream/record.h"

/* Zero all but the first two. */
struct parser {
	const char *path;
	struct error *err;
	uint64_t line;	     /* how many have been read */
	bool only_version_2; /* so no unit is in version 1's form for varying periods */
	VEC(struct frame) frames;
	VEC(const char *) frame_starts; /* by frame: where its text starts */
	/* A recent unit, parsed and as text with its tab. Forget the text before it goes away. */
	struct unit unit;
	struct str unit_text;
};

/*
 * Parse a batch of records from the start of @lines, and step over them. They last until the next
 * call. It stops at a line that is not a record as our writer leaves one; if that is the first,
 * the result is 0, and for a line with no stray blanks or control bytes the error says why.
 * Each line ends in a newline, and SIMD_BLOCK readable bytes follow the last.
 */
size_t parse_records(struct parser *parser, struct str *lines,
		     struct record batch[static RECORD_BATCH]);

/* How many bytes at the start of @text are the word for a kind of record. */
size_t parse_kind(struct str text, enum record_kind *kind);

/* Fail at the line that is next. */
#define bad_line(parser, ...) \
	error_line((parser)->err, (parser)->path, (parser)->line + 1, __VA_ARGS__)

#endif
