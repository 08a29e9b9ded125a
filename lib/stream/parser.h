/* The fields of lines, as records. */
#ifndef PROF_STREAM_PARSER_H
#define PROF_STREAM_PARSER_H
#include "base/mem.h"
#include "stream/record.h"

/* Set `path` and `err`, and zero the rest. */
struct parser {
	const char *path;
	struct error *err;
	uint64_t line;	     /* how many have been read */
	bool only_version_2; /* so no unit is in version 1's form for varying periods */
	VEC(struct frame) frames;
	VEC(const char *) frame_starts; /* by frame: where its text starts */
	/* The last unit, and its text from the tab on. Clear that when the lines are freed. */
	struct unit unit;
	struct str unit_text;
};

/*
 * Parse a batch of records from the start of @lines, step over them, and return how many there are.
 * They last until the next call. Each line must end in a newline, and SIMD_BLOCK readable bytes
 * must follow the last.
 *
 * Parsing stops before any line that is not a tidy record, such as a '#' line or one that ends in
 * CRLF. The reader tidies that line and tries again. If the result is still 0, parser->err says
 * why.
 */
size_t parse_records(struct parser *parser, struct str *lines,
		     struct record batch[static RECORD_BATCH]);

/* How many bytes at the start of @text are the word for a kind of record. */
size_t parse_kind(struct str text, enum record_kind *kind);

/* Fail with the path and the number of the line that is being parsed. */
#define bad_line(parser, ...) \
	error_line((parser)->err, (parser)->path, (parser)->line + 1, __VA_ARGS__)

#endif
