/*
 * Buffered output to a descriptor or to memory. A write error is remembered and later output is
 * dropped, so callers write freely and ask output_flush() at the end.
 */
#ifndef PROF_BASE_OUTPUT_H
#define PROF_BASE_OUTPUT_H
#include "base/mem.h"
#include "base/number.h"

/* When zeroed it collects its bytes in memory. */
struct output {
	VEC(char) buffer;
	const char *path; /* for messages; null for memory */
	int fd;
	bool has_written; /* some bytes have left the buffer */
	int failed;	  /* the errno of the first write that failed */
};

void output_to_fd(struct output *out, int fd, const char *path);
/* Does not flush. */
void output_free(struct output *out);
int output_flush(struct output *out, struct error *err);
/* Fail if a write has failed, without flushing. */
int output_check(const struct output *out, struct error *err);

/* What an output to memory holds. */
static inline struct str output_bytes(const struct output *out)
{
	return (struct str){ out->buffer.v, out->buffer.n };
}

void output_make_room(struct output *out, size_t size);

/* Room for @size bytes, which will go out in one write. Pass their end to output_commit(). */
static inline char *output_reserve(struct output *out, size_t size)
{
	if (size >= out->buffer.cap - out->buffer.n)
		output_make_room(out, size);
	return out->buffer.v + out->buffer.n;
}

static inline void output_commit(struct output *out, const char *end)
{
	out->buffer.n = (size_t)(end - out->buffer.v);
}

static inline void output_str(struct output *out, struct str text)
{
	output_commit(out, put_str(output_reserve(out, text.len), text));
}

static inline void output_char(struct output *out, char c)
{
	*output_reserve(out, 1) = c;
	out->buffer.n++;
}

static inline void output_decimal(struct output *out, uint64_t value)
{
	output_commit(out, put_decimal(output_reserve(out, NUMBER_MAX), value));
}

static inline void output_hex(struct output *out, uint64_t value)
{
	output_commit(out, put_hex(output_reserve(out, NUMBER_MAX), value));
}

void output_repeat(struct output *out, char c, size_t times);
/* An unsigned integer in @size bytes of binary. */
void output_uint(struct output *out, uint64_t value, size_t size, bool big_endian);
/* For headings and the like: too slow for every row. */
PRINTF_LIKE(2) void output_printf(struct output *out, const char *format, ...);

#endif
