#include "report/annotate/source.h"

#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/input.h"

enum {
	SOURCE_SIZE_MAX = 256 << 20,
};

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

/* Split @bytes, which may be gzipped or in UTF-16, into the lines of @source. */
static int decode_source(struct sources *sources, struct source *source, const char *path,
			 struct str bytes, struct error *err)
{
	struct input in = {};
	int rc = input_open_memory(&in, path, bytes, err);

	if (!rc)
		rc = input_all(&in, &bytes, err);
	if (!rc)
		split_lines(source, arena_copy(&sources->arena, bytes));
	input_free(&in);
	return rc;
}

static int read_source(struct sources *sources, struct source *source, const char *path,
		       struct error *err)
{
	struct stat status;
	int fd = file_open_regular(path, &status, err);

	if (fd < 0)
		return -1;
	if (status.st_size > SOURCE_SIZE_MAX) {
		close(fd);
		return error_errno(err, path, EFBIG);
	}

	char *bytes = mem_resize(nullptr, (size_t)status.st_size, 1);
	ssize_t size = read(fd, bytes, (size_t)status.st_size);
	int rc = size < 0 ? error_errno(err, path, errno)
			  : decode_source(sources, source, path, str_between(bytes, bytes + size),
					  err);

	source->modified = status.st_mtime;
	free(bytes);
	close(fd);
	return rc;
}

/* Try @directory/@name. source->missing keeps the first error other than "no such file". */
static bool try_path(struct sources *sources, struct source *source, struct str directory,
		     struct str name)
{
	bool slash = directory.len && name.len && name.p[0] != '/';
	char *path = mem_printf("%.*s%s%.*s", STR_FMT(directory), slash ? "/" : "", STR_FMT(name));
	struct error err = {};
	bool found = !read_source(sources, source, path, &err);

	if (found)
		source->missing = nullptr;
	else if (!source->missing && err.code != ENOENT && err.code != ENOTDIR)
		source->missing =
			escape(&sources->arena, arena_copy(&sources->arena, str_of(err.text))).p;
	free(path);
	return found;
}

static bool try_substitutions(struct sources *sources, struct source *source, struct str path)
{
	vec_each(rule, &sources->substitutions) {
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
	vec_each(directory, &sources->directories) {
		if (try_path(sources, source, *directory, name))
			return true;
	}
	return false;
}

/* Try first the places that are least likely to hold another file of the same name. */
static bool find_source(struct sources *sources, struct source *source, const char *binary)
{
	struct str name = unescape(&sources->arena, source->name);
	struct str path = unescape(&sources->arena, source->path);

	for (char *at = (char *)path.p; str_has_drive(path) && *at; at++)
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

struct str source_path(struct str root, struct str name, struct output *scratch)
{
	if (!root.len || str_is_absolute(name))
		return name;
	scratch->buffer.n = 0;
	output_str(scratch, root);
	output_char(scratch, '/');
	output_str(scratch, name);
	return output_bytes(scratch);
}

struct source *sources_get(struct sources *sources, struct str root, struct str name,
			   const char *binary)
{
	uint32_t id = strings_add(&sources->keys, source_path(root, name, &sources->scratch));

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
	vec_free(&sources->directories);
	vec_free(&sources->substitutions);
	strings_free(&sources->keys);
	output_free(&sources->scratch);
	arena_free(&sources->arena);
}
