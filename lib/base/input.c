#include "base/input.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <unistd.h>

#include "base/decompress.h"
#include "base/file.h"
#include "base/limits.h"
#include "base/simd.h"

enum {
	CHUNK = 64 << 10,
	SLACK = SIMD_BLOCK + 1, /* for vector loads, and a last newline */
};

struct compressed_input {
	struct decompressor *decompressor;
	struct str pending; /* the part of `raw` that the decompressor has not taken yet */
	size_t size;
	char raw[];
};

static struct str unread(const struct input *in)
{
	return str_from((struct str){ in->buffer.v, in->buffer.n }, in->start);
}

static ssize_t read_raw(struct input *in, void *to, size_t room, struct error *err)
{
	if (in->fd < 0)
		return 0;

	ssize_t got = TEMP_FAILURE_RETRY(read(in->fd, to, room));

	if (got < 0)
		return error_errno(err, in->path, errno);
	return got ? got : file_check_unchanged(in->fd, &in->opened, in->path, err);
}

static ssize_t read_compressed(struct input *in, char *to, size_t room, struct error *err)
{
	struct compressed_input *from = in->compressed;

	for (;;) {
		ssize_t got = decompressor_run(from->decompressor, &from->pending, to, room, err);

		if (got)
			return got;
		got = read_raw(in, from->raw, from->size, err);
		if (got <= 0)
			return got < 0 ? -1 : decompressor_finish(from->decompressor, err);
		from->pending = (struct str){ from->raw, (size_t)got };
	}
}

/* Read more into the buffer, after dropping what has been consumed. */
static int fill(struct input *in, struct error *err)
{
	if (in->start) {
		in->buffer.n -= in->start;
		memmove(in->buffer.v, in->buffer.v + in->start, in->buffer.n);
		in->start = 0;
	}
	if (in->compressed && in->buffer.n > LIMIT_INFLATED)
		return error_set(err, "%s: inflates to more than the limit of %zu MiB", in->path,
				 LIMIT_INFLATED >> 20);
	vec_reserve(&in->buffer, in->buffer.n + CHUNK + SLACK);

	char *to = in->buffer.v + in->buffer.n;
	size_t space = in->buffer.cap - in->buffer.n - SLACK;
	ssize_t got =
		in->compressed ? read_compressed(in, to, space, err) : read_raw(in, to, space, err);

	if (got < 0)
		return -1;
	in->at_end = !got;
	in->buffer.n += (size_t)got;
	memset(to + got, 0, SLACK);
	return 0;
}

int input_peek(struct input *in, size_t wanted, struct str *bytes, struct error *err)
{
	/* A large look into a file takes one allocation and one read. */
	if (wanted > CHUNK && S_ISREG(in->opened.st_mode) && !in->at_end)
		vec_reserve(&in->buffer, MIN(wanted, (size_t)in->opened.st_size) + CHUNK + SLACK);
	while (unread(in).len < wanted && !in->at_end) {
		if (fill(in, err) < 0)
			return -1;
	}
	*bytes = unread(in);
	return 0;
}

void input_consume(struct input *in, size_t n)
{
	in->start += n;
	in->offset += n;
}

int input_all(struct input *in, struct str *bytes, struct error *err)
{
	return input_peek(in, PTRDIFF_MAX, bytes, err);
}

/* @head, which is all that was read so far, goes back to be decompressed. */
static void start_decompressing(struct input *in, struct decompressor *decompressor,
				struct str head)
{
	size_t size = MAX(head.len, CHUNK);
	struct compressed_input *from = mem_zero(1, sizeof(*from) + size);

	from->decompressor = decompressor;
	from->size = size;
	from->pending = (struct str){ memcpy(from->raw, head.p, head.len), head.len };
	in->compressed = from;
	in->buffer.n = 0;
	in->at_end = false;
}

static void stop_decompressing(struct input *in)
{
	if (in->compressed)
		decompressor_destroy(in->compressed->decompressor);
	free(in->compressed);
}

/* Take all that is left of the outer compression as the input of an inner one. */
static int decompress_again(struct input *in, struct error *err)
{
	struct str all;

	if (input_all(in, &all, err) < 0)
		return -1;
	stop_decompressing(in);
	start_decompressing(in, decompressor_create(all, in->path), all);
	return input_peek(in, COMPRESSION_MAGIC_SIZE, &all, err);
}

/* UTF-16 is known by a byte-order mark and two ASCII characters. No sample file starts so. */
static bool is_utf16(struct str head)
{
	size_t low = str_starts(head, STR("\xfe\xff"));

	if (head.len < 6 || (!low && !str_starts(head, STR("\xff\xfe"))))
		return false;
	return head.p[2 + low] && !head.p[3 - low] && head.p[4 + low] && !head.p[5 - low];
}

static int convert_utf16(struct input *in, struct error *err)
{
	struct str all;

	if (input_all(in, &all, err) < 0)
		return -1;

	iconv_t converter = iconv_open("UTF-8", "UTF-16");

	if ((intptr_t)converter == -1)
		return error_set(err, "%s: cannot convert UTF-16; save it as UTF-8", in->path);

	size_t size = 2 * all.len, left = all.len, room = size;
	char *text = mem_zero(size + SLACK, 1), *from = in->buffer.v, *to = text;

	iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	free(in->buffer.v);
	in->buffer.v = text;
	in->buffer.n = size - room;
	in->buffer.cap = size + SLACK;
	return left ? error_at(err, in->path, all.len - left, "invalid UTF-16") : 0;
}

/* Undo any compression and any UTF-16 encoding. */
static int unwrap(struct input *in, struct error *err)
{
	struct str head;
	int rc = input_peek(in, COMPRESSION_MAGIC_SIZE, &head, err);
	struct decompressor *decompressor = rc ? nullptr : decompressor_create(head, in->path);

	if (decompressor) {
		start_decompressing(in, decompressor, head);
		rc = input_peek(in, COMPRESSION_MAGIC_SIZE, &head, err);
	}
	/* pprof's files are gzipped already, and xz or zstd may have been run on them. */
	if (!rc && decompressor && str_starts(head, GZIP_MAGIC))
		rc = decompress_again(in, err);
	else if (!rc && is_utf16(head))
		rc = convert_utf16(in, err);
	if (rc < 0)
		input_close(in);
	return rc;
}

static void reset(struct input *in, const char *path, int fd)
{
	*in = (struct input){ .path = path, .fd = fd, .buffer = in->buffer };
	in->buffer.n = 0;
}

int input_open(struct input *in, const char *path, struct error *err)
{
	if (!strcmp(path, "-"))
		reset(in, "standard input", fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3));
	else
		reset(in, path, open(path, O_RDONLY | O_CLOEXEC));
	if (in->fd < 0)
		return error_errno(err, in->path, errno);
	fstat(in->fd, &in->opened);
	return unwrap(in, err);
}

int input_open_memory(struct input *in, const char *name, struct str bytes, struct error *err)
{
	reset(in, name, -1);
	vec_extend(&in->buffer, bytes.len + SLACK);
	if (bytes.len)
		memcpy(in->buffer.v, bytes.p, bytes.len);
	in->buffer.n = bytes.len;
	in->at_end = true;
	return unwrap(in, err);
}

struct str input_compression_suffix(const struct input *in)
{
	return str_of(in->compressed ? decompressor_suffix(in->compressed->decompressor) : nullptr);
}

void input_close(struct input *in)
{
	stop_decompressing(in);
	if (in->fd >= 0)
		close(in->fd);
	reset(in, in->path, -1);
}

void input_free(struct input *in)
{
	vec_free(&in->buffer);
}

/* Take the bytes up to the newline that @find picks, the first or the last at hand. */
static int take_lines(struct input *in, void *(*find)(const void *, int, size_t), struct str *lines,
		      struct error *err)
{
	for (size_t searched = 0;;) {
		struct str rest = unread(in);
		const char *newline = find(rest.p + searched, '\n', rest.len - searched);

		if (newline) {
			*lines = str_between(rest.p, newline + 1);
			input_consume(in, lines->len);
			return 1;
		}
		if (rest.len > LIMIT_LINE)
			return error_line(err, in->path, in->line + 1,
					  "the line is longer than the limit of %zu MiB",
					  LIMIT_LINE >> 20);
		if (in->at_end && !rest.len)
			return 0;
		searched = rest.len;
		in->added_newline = in->at_end;
		if (in->at_end)
			in->buffer.v[in->buffer.n++] = '\n';
		else if (fill(in, err) < 0)
			return -1;
	}
}

int input_lines(struct input *in, struct str *lines, struct error *err)
{
	return take_lines(in, memrchr, lines, err);
}

int input_line(struct input *in, struct str *line, struct error *err)
{
	int rc = take_lines(in, memchr, line, err);

	if (rc <= 0)
		return rc;
	in->line++;
	*line = line_trim(*line);
	if (memchr(line->p, '\r', line->len))
		return error_line(
			err, in->path, in->line,
			"a carriage return inside the line; lines must end in LF or CRLF");
	return 1;
}

void input_watch_for_cut(struct input *in, struct str line, const struct error *err)
{
	size_t digits = 0;

	while (digits < line.len && isxdigit((unsigned char)line.p[line.len - 1 - digits]))
		digits++;
	if (in->added_newline && digits && digits < in->last_number)
		error_warn(
			err,
			"%s: the last line has no newline and ends in a short number, so it may be cut",
			in->path);
	in->last_number = digits;
}

/* 0x1a is the end-of-file mark that DOS tools append. */
static bool is_line_end(char c)
{
	return c == '\n' || c == '\r' || c == ' ' || c == '\t' || c == '\x1a';
}

struct str line_trim(struct str line)
{
	while (str_starts(line, STR("\xef\xbb\xbf")))
		line = str_from(line, 3);
	while (line.len && is_line_end(line.p[line.len - 1]))
		line.len--;
	return line;
}
