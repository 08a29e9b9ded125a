#include "base/paths.h"

#include <errno.h>
#include <fts.h>

#include "base/file.h"
#include "base/input.h"

static void add_file(struct paths *paths, const char *path)
{
	vec_add(&paths->list, arena_copy(&paths->arena, str_of(path)).p);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

static int add_directory(struct paths *paths, const char *path, struct error *err)
{
	char *roots[] = { (char *)path, NULL };
	FTS *walk = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name);
	size_t before = paths->list.n;
	int rc = 0;

	if (!walk)
		return error_errno(err, path, errno);
	for (FTSENT *entry; !rc && (entry = fts_read(walk));) {
		if (entry->fts_level && entry->fts_name[0] == '.')
			fts_set(walk, entry, FTS_SKIP);
		else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_NS ||
			 entry->fts_info == FTS_ERR)
			rc = error_errno(err, entry->fts_path, entry->fts_errno);
		else if (entry->fts_info == FTS_F ||
			 (entry->fts_info == FTS_SL && file_is_regular(entry->fts_path)))
			add_file(paths, entry->fts_path);
	}
	fts_close(walk);
	if (!rc && paths->list.n == before)
		return error_set(err, "%s: the directory holds no files", path);
	return rc;
}

int paths_add(struct paths *paths, const char *path, struct error *err)
{
	struct stat status;

	if (strcmp(path, "-") != 0) {
		if (stat(path, &status) < 0)
			return error_errno(err, path, errno);
		if (S_ISDIR(status.st_mode))
			return add_directory(paths, path, err);
	}
	add_file(paths, path);
	return 0;
}

/* Lists come with indentation, and with the quotes that Windows and spreadsheets put on paths. */
static int add_line(struct paths *paths, struct str line, struct error *err)
{
	if (memchr(line.p, '\0', line.len))
		return error_set(err, "a NUL byte; the list takes one name on each line");

	const char *path = arena_copy(&paths->arena, line).p;

	if (!file_is_regular(path)) {
		line = str_trim(line);
		if (line.len > 2 && line.p[0] == '"' && line.p[line.len - 1] == '"')
			line = (struct str){ line.p + 1, line.len - 2 };
		path = arena_copy(&paths->arena, line).p;
	}
	return paths_add(paths, path, err);
}

int paths_add_listed(struct paths *paths, const char *list, struct error *err)
{
	struct input in = { 0 };
	struct str line;
	size_t before = paths->list.n;
	int rc = input_open(&in, list, err);

	while (rc >= 0 && (rc = input_line(&in, &line, err)) > 0) {
		if (line.len && add_line(paths, line, err) < 0)
			rc = error_prefix(err, "%s:%llu", in.path, (unsigned long long)in.line);
	}
	if (!rc && paths->list.n == before)
		rc = error_set(err, "%s: the list names no files", in.path);
	input_close(&in);
	input_free(&in);
	return rc;
}

void paths_free(struct paths *paths)
{
	vec_free(&paths->list);
	arena_free(&paths->arena);
}
