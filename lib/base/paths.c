#include "base/paths.h"

#include <errno.h>
#include <fts.h>

#include "base/file.h"
#include "base/input.h"
#include "base/table.h"

static void add_file(struct paths *paths, const char *path)
{
	vec_add(&paths->list, arena_copy(&paths->arena, str_of(path)).p);
}

static int by_name(const FTSENT **a, const FTSENT **b)
{
	return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* The state of one walk through a directory. */
struct tree_walk {
	struct paths *paths;
	FTS *tree;
	struct pairs seen; /* files and directories, by device and inode */
	VEC(struct file_link {
		size_t index; /* in paths->list */
		struct pair target;
	})
	links;
};

/* Note @inode as seen, and say whether it is new. */
static bool first_visit(struct tree_walk *walk, struct pair inode)
{
	size_t known = walk->seen.keys.n;

	return pairs_add(&walk->seen, inode.a, inode.b) == known;
}

/* `perf record --threads` writes one recording as a directory. Its file "data" stands for it. */
static bool add_perf_directory(struct paths *paths, const char *directory)
{
	char *path = mem_printf("%s/data", directory), magic[8];
	struct str head = file_head(path, magic, sizeof(magic));
	bool is_perf = str_eq(head, STR("PERFILE2")) || str_eq(head, STR("2ELIFREP"));

	if (is_perf)
		add_file(paths, path);
	free(path);
	return is_perf;
}

static int visit(struct tree_walk *walk, FTSENT *entry, struct error *err)
{
	int kind = entry->fts_info;

	if (entry->fts_level && entry->fts_name[0] == '.')
		return fts_set(walk->tree, entry, FTS_SKIP);
	if (kind == FTS_DNR || kind == FTS_NS || kind == FTS_ERR)
		return error_errno(err, entry->fts_path, entry->fts_errno);
	if (kind == FTS_SLNONE)
		return error_set(err, "%s: the symbolic link leads nowhere", entry->fts_path);

	struct pair inode = { entry->fts_statp->st_dev, entry->fts_statp->st_ino };

	if (kind == FTS_SL) {
		/* The entry comes again as its target. fts_number remembers that it was a link. */
		entry->fts_number = 1;
		return fts_set(walk->tree, entry, FTS_FOLLOW);
	}
	if (kind == FTS_D &&
	    (!first_visit(walk, inode) || add_perf_directory(walk->paths, entry->fts_path)))
		return fts_set(walk->tree, entry, FTS_SKIP);
	if (kind != FTS_F)
		return 0;
	if (entry->fts_number)
		vec_add(&walk->links, (struct file_link){ walk->paths->list.n, inode });
	else
		first_visit(walk, inode);
	add_file(walk->paths, entry->fts_path);
	return 0;
}

/* A link such as "latest" leads to a file that the walk has found anyway. */
static void drop_repeating_links(struct tree_walk *walk, size_t first)
{
	struct paths *paths = walk->paths;
	size_t kept = first;

	vec_each(link, &walk->links) {
		if (!first_visit(walk, link->target))
			paths->list.v[link->index] = nullptr;
	}
	for (size_t i = first; i < paths->list.n; i++) {
		if (paths->list.v[i])
			paths->list.v[kept++] = paths->list.v[i];
	}
	paths->list.n = kept;
}

static int add_directory(struct paths *paths, const char *path, struct error *err)
{
	char *roots[] = { (char *)path, nullptr };
	struct tree_walk walk = {
		.paths = paths,
		.tree = fts_open(roots, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, by_name),
	};
	size_t before = paths->list.n;
	int rc = 0;

	if (!walk.tree)
		return error_errno(err, path, errno);
	for (FTSENT *entry; !rc && (entry = fts_read(walk.tree));)
		rc = visit(&walk, entry, err);
	fts_close(walk.tree);
	drop_repeating_links(&walk, before);
	pairs_free(&walk.seen);
	vec_free(&walk.links);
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
	struct input in = {};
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
