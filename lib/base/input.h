/*
 * Reading a file or a pipe. Compressed data is decompressed, and UTF-16 text becomes UTF-8.
 *
 * Bytes that a call returns last until the next call on the same input. At least SIMD_BLOCK
 * readable bytes follow them, so a vector load may start at any of them.
 */
#ifndef PROF_BASE_INPUT_H
#define PROF_BASE_INPUT_H
#include <sys/stat.h>

#include "base/mem.h"

/* Zero it before the first input_open(). It keeps its buffer from one file to the next. */
struct input {
	const char *path; /* for messages */
	uint64_t line;	  /* how many lines input_line() has returned */
	uint64_t offset;  /* how many bytes have been consumed */

	int fd;
	bool at_end;
	size_t last_number; /* the length of the number that ended the line before */
	bool added_newline; /* the last line had none, and has been returned with one */
	struct stat opened;
	struct compressed_input *compressed; /* Null for a plain file */
	VEC(char) buffer;
	size_t start; /* the first byte of the buffer not yet consumed */
};

/* "-" is standard input. After a failure, input_close() is harmless. */
int input_open(struct input *in, const char *path, struct error *err);
/* Read a copy of @bytes as if it were a file. */
int input_open_memory(struct input *in, const char *name, struct str bytes, struct error *err);
void input_close(struct input *in);
void input_free(struct input *in);

/* Whether the input is a regular file that is not compressed, so that `fd` may be mapped. */
static inline bool input_is_plain_file(const struct input *in)
{
	return S_ISREG(in->opened.st_mode) && !in->compressed;
}

/* The usual ending for the input's compression, such as ".xz"; empty if it has none. */
struct str input_compression_suffix(const struct input *in);

/* Look at the next @wanted bytes or more; fewer only at the end of the file. */
int input_peek(struct input *in, size_t wanted, struct str *bytes, struct error *err);
/* Step over @n of the bytes that input_peek() showed. */
void input_consume(struct input *in, size_t n);
/* Look at all that is left. */
int input_all(struct input *in, struct str *bytes, struct error *err);

/* These two return 1, or 0 at the end of the file, or -1. */

/* Take as many whole lines as are at hand. Each ends in a newline, the file's last too. */
int input_lines(struct input *in, struct str *lines, struct error *err);
/* Take one line, as line_trim() leaves it. */
int input_line(struct input *in, struct str *line, struct error *err);

/*
 * For text that has no mark at its end, and whose lines end in numbers: call this with each @line.
 * It warns if the last has no newline and a shorter number than the one before, as after a cut.
 */
void input_watch_for_cut(struct input *in, struct str line, const struct error *err);

/* @line without a byte-order mark before it, or white space and line ends after it. */
struct str line_trim(struct str line);

#endif
