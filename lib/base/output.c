#include "base/output.h"

#include <stdarg.h>
#include <stdio.h>

#include "base/file.h"

enum {
	WRITE_SIZE = 64 << 10,
};

void output_to_fd(struct output *out, int fd, const char *path)
{
	*out = (struct output){ .fd = fd, .path = path };
}

void output_free(struct output *out)
{
	vec_free(&out->buffer);
}

static void drain(struct output *out)
{
	if (!out->path)
		return;
	out->has_written |= out->buffer.n > 0;
	if (!out->failed)
		out->failed = file_write(out->fd, output_bytes(out));
	out->buffer.n = 0;
}

int output_check(const struct output *out, struct error *err)
{
	return out->failed ? error_errno(err, out->path, out->failed) : 0;
}

int output_flush(struct output *out, struct error *err)
{
	drain(out);
	return output_check(out, err);
}

void output_make_room(struct output *out, size_t size)
{
	drain(out);
	vec_reserve(&out->buffer, MAX(out->buffer.n + size + 1, out->path ? WRITE_SIZE : 0));
}

void output_repeat(struct output *out, char c, size_t times)
{
	memset(output_reserve(out, times), c, times);
	out->buffer.n += times;
}

void output_uint(struct output *out, uint64_t value, size_t size, bool big_endian)
{
	char *to = output_reserve(out, size);

	for (size_t i = 0; i < size; i++, value >>= 8)
		to[big_endian ? size - 1 - i : i] = (char)value;
	out->buffer.n += size;
}

void output_printf(struct output *out, const char *format, ...)
{
	for (size_t room = 256;;) {
		va_list args;

		va_start(args, format);
		int len = vsnprintf(output_reserve(out, room), room, format, args);
		va_end(args);
		if (len < 0)
			out_of_memory();
		if ((size_t)len < room) {
			out->buffer.n += (size_t)len;
			return;
		}
		room = (size_t)len + 1;
	}
}
