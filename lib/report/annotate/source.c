#include "report/annotate/source.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/input.h"
#include "report/markup.h"

enum {
	SOURCE_SIZE_MAX = 256 << 20,
	TAB_WIDTH = 8,
};

void source_paths_free(struct source_paths *paths)
{
	vec_free(&paths->directories);
	vec_free(&paths->substitutions);
}

/* Compilers end a line at LF, CRLF or a lone CR. */
static void split_lines(struct source *source, struct str text)
{
	if (str_starts(text, STR("\xef\xbb\xbf")))
		text = str_from(text, 3);
	while (text.len) {
		struct str part = str_cut(&text, '\n');

		do
			vec_add(&source->lines, str_cut(&part, '\r'));
		while (part.len);
	}
}

static int read_source(struct sources *sources, struct source *source, const char *path,
		       struct error *err)
{
	struct input in = { 0 };
	struct stat status;
	struct str text;
	int fd = file_open_regular(path, &status, err);

	if (fd < 0)
		return -1;
	if (status.st_size > SOURCE_SIZE_MAX) {
		close(fd);
		return error_errno(err, path, EFBIG);
	}

	char *bytes = mem_resize(NULL, (size_t)status.st_size + 1, 1);
	ssize_t size = read(fd, bytes, (size_t)status.st_size);
	int rc = size < 0 ? error_errno(err, path, errno)
			  : input_open_memory(&in, path, (struct str){ bytes, (size_t)size }, err);

	if (!rc)
		rc = input_all(&in, &text, err);
	if (!rc)
		split_lines(source, arena_copy(&sources->arena, text));
	source->modified = status.st_mtime;
	if (size >= 0)
		input_free(&in);
	free(bytes);
	close(fd);
	return rc;
}

/* Try @directory/@name. Of the failures, the first that is not mere absence is kept. */
static bool try_path(struct sources *sources, struct source *source, struct str directory,
		     struct str name)
{
	bool slash = directory.len && name.len && name.p[0] != '/';
	char *path = mem_printf("%.*s%s%.*s", STR_FMT(directory), slash ? "/" : "", STR_FMT(name));
	struct error err = { 0 };
	bool found = !read_source(sources, source, path, &err);

	if (found)
		source->missing = NULL;
	else if (!source->missing && err.code != ENOENT && err.code != ENOTDIR)
		source->missing =
			escape(&sources->arena, arena_copy(&sources->arena, str_of(err.text))).p;
	free(path);
	return found;
}

static bool try_substitutions(struct sources *sources, struct source *source, struct str path)
{
	vec_each(rule, &sources->paths->substitutions) {
		if (!str_starts(path, rule->from))
			continue;

		struct str rest = str_from(path, rule->from.len);
		bool whole = !rest.len || rest.p[0] == '/' || str_ends(rule->from, STR("/"));

		if (whole && try_path(sources, source, rule->to, rest))
			return true;
	}
	return false;
}

static bool try_directories(struct sources *sources, struct source *source, struct str name)
{
	vec_each(directory, &sources->paths->directories) {
		if (try_path(sources, source, *directory, name))
			return true;
	}
	return false;
}

/* The surer a place is to hold this very file, the sooner it is tried. */
static bool find_source(struct sources *sources, struct source *source, const char *binary)
{
	struct str name = unescape(&sources->arena, source->name);
	struct str path = unescape(&sources->arena, source->path);

	/* A program built on Windows. */
	for (char *at = (char *)path.p; path.len > 1 && path.p[1] == ':' && *at; at++)
		*at = (char)(*at == '\\' ? '/' : *at);
	if (path.len >= PATH_MAX)
		return false;
	if (try_substitutions(sources, source, path) || try_directories(sources, source, name) ||
	    try_path(sources, source, STR(""), path))
		return true;
	for (struct str tail = path; tail.len; str_cut(&tail, '/')) {
		if (try_directories(sources, source, tail))
			return true;
	}
	if (try_path(sources, source, STR(""), name))
		return true;
	return binary && name.p[0] != '/' &&
	       try_path(sources, source, str_between(binary, str_basename(str_of(binary)).p), name);
}

char *source_path(struct str root, struct str name)
{
	if (!root.len || str_starts(name, STR("/")) || (name.len > 1 && name.p[1] == ':'))
		return mem_printf("%.*s", STR_FMT(name));
	return mem_printf("%.*s/%.*s", STR_FMT(root), STR_FMT(name));
}

struct source *sources_get(struct sources *sources, struct str root, struct str name,
			   const char *binary)
{
	char *path = source_path(root, name);
	uint32_t id = names_add(&sources->keys, str_of(path));

	free(path);
	if (id < sources->list.n)
		return sources->list.v[id];

	struct source *source = mem_zero(1, sizeof(*source));

	source->name = arena_copy(&sources->arena, name);
	source->path = sources->keys.keys.v[id];
	if (!find_source(sources, source, binary) && !source->missing)
		source->missing =
			arena_printf(&sources->arena, "%.*s was not found", STR_FMT(source->path))
				.p;
	vec_add(&sources->list, source);
	return source;
}

void sources_free(struct sources *sources)
{
	vec_each(source, &sources->list) {
		vec_free(&(*source)->lines);
		free(*source);
	}
	vec_free(&sources->list);
	names_free(&sources->keys);
	arena_free(&sources->arena);
}

/* Put the character @code, from U+0080 to U+00FF. Terminals obey the first 32 of those. */
static char *put_latin1(char *to, unsigned char code)
{
	if (code >= 0xa0) {
		*to++ = (char)(0xc0 | code >> 6);
		*to++ = (char)(0x80 | (code & 0x3f));
		return to;
	}
	*to++ = '\\';
	*to++ = 'x';
	*to++ = (char)('0' + (code >> 4));
	*to++ = "0123456789abcdef"[code & 15];
	return to;
}

struct str source_visible(struct arena *arena, struct str raw, bool keep_tabs)
{
	char *text = arena_alloc(arena, TAB_WIDTH * raw.len + 1), *to = text;

	for (size_t i = 0, len, column = 0; i < raw.len; i += MAX(len, 1), column++) {
		unsigned char byte = (unsigned char)raw.p[i];

		len = byte < 0x80 ? 1 : utf8_length(str_from(raw, i));
		if (byte == '\t' && keep_tabs) {
			*to++ = '\t';
		} else if (byte == '\t') {
			for (*to++ = ' '; (column + 1) % TAB_WIDTH; column++)
				*to++ = ' ';
		} else if (byte < 0x80) {
			to = put_visible(to, raw.p[i]);
		} else if (!len || byte == 0xc2) {
			to = put_latin1(to, (unsigned char)raw.p[i + (len > 0)]);
		} else {
			to = put_str(to, (struct str){ raw.p + i, len });
		}
	}
	*to = '\0';
	return str_between(text, to);
}
