#include "symbolize/query.h"

#include "symbolize/minix.h"

/* The first cached file of @kind that has the module's build id. */
static struct binary *open_cached(const struct query *query, enum cached_kind kind)
{
	struct search *search = query->search;
	struct candidates list = { .arena = &search->arena };
	struct binary *binary = nullptr;

	candidates_add_cached(&list, kind, query->facts->build_id, search->options.debug_dir);
	for (size_t i = 0; !binary && i < list.paths.n; i++) {
		binary = search_open(search, list.paths.v[i], &(struct error){});
		binary = binary_has_build_id(binary, query->facts->build_id) ? binary : nullptr;
	}
	vec_free(&list.paths);
	return binary;
}

/* With no build id to go by, the operand "prog.debug" stands for "prog". */
static struct binary *debug_operand_by_name(const struct query *query)
{
	struct str name = str_basename(query->path);

	vec_each(path, &query->search->binaries) {
		struct str given = str_basename(str_of(*path));

		if (str_starts(given, name) && str_eq(str_from(given, name.len), STR(".debug")))
			return search_open(query->search, *path, &(struct error){});
	}
	return nullptr;
}

struct binary *query_open_stand_in(const struct query *query)
{
	struct binary *binary = open_cached(query, CACHED_BINARY);

	if (!binary)
		binary = search_operand_with_id(query->search, query->facts->build_id, true);
	if (!binary)
		binary = open_cached(query, CACHED_DEBUG_FILE);
	if (!binary && !linker_build_id(query->facts->build_id).len)
		binary = debug_operand_by_name(query);
	query->found->stands_in = binary;
	return binary;
}

/* With no build id to compare, the file at the recorded path may be another build. */
static int check_not_replaced(const struct query *query, const struct binary *binary)
{
	const struct timespec *time = &binary->file.opened.st_mtim;
	uint64_t modified = (uint64_t)time->tv_sec * 1000000000 + (uint64_t)time->tv_nsec;

	if (query->search->force || binary_has_build_id(binary, query->facts->build_id) ||
	    (!query->deleted && (!query->facts->mtime || modified == query->facts->mtime)))
		return 0;
	return error_set(query->err,
			 "%s: it changed %s the recording, which has no build id for it "
			 "(perf record --buildid-mmap gives one)",
			 binary->path, query->deleted ? "during" : "after");
}

void query_add_candidates(const struct query *query, struct candidates *list)
{
	const struct search *search = query->search;
	struct str path = query->path;

	if (search->minix_tree)
		candidates_add_minix(list, search->minix_tree, path);
	vec_each(directory, &search->directories)
		candidates_add(list, "%s/%s", *directory, str_basename(path).p);
	/* A module that an earlier pass found is under the sysroot already. */
	if (search->sysroot && !str_starts(path, str_without_dot(str_of(search->sysroot))))
		candidates_add(list, "%s%s%s", search->sysroot, path.p[0] == '/' ? "" : "/",
			       path.p);
	else
		vec_add(&list->paths, path.p);
}

struct binary *query_open_by_path(const struct query *query)
{
	struct candidates list = { .arena = &query->search->arena };
	struct binary *right = nullptr;

	query_add_candidates(query, &list);
	for (size_t i = 0; !right && i < list.paths.n; i++) {
		const char *path = list.paths.v[i];
		struct binary *binary =
			search_open(query->search, path,
				    query->found->other_build ? &(struct error){} : query->err);

		if (!binary)
			continue;
		if (search_check_build_id(query->search, binary, query->facts, query->err) < 0 ||
		    (path == query->path.p && check_not_replaced(query, binary) < 0))
			query->found->other_build = true;
		else
			right = binary;
	}
	vec_free(&list.paths);
	return right;
}
