/*
 * A module is looked for among the files that the user named, then in the user's directories, then
 * at its own path, and last in the caches that go by build id.
 */
#include "symbolize/search.h"

#include <errno.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "binary/open.h"
#include "symbolize/minix.h"
#include "symbolize/query.h"

#define DELETED STR(" (deleted)")

struct binary *search_opened(const struct search *search, const char *name)
{
	uint32_t id = names_find(&search->opened_names, str_of(name));

	return id == NO_ID ? NULL : search->opened.v[id];
}

struct binary *search_keep(struct search *search, const char *name, struct binary *binary)
{
	if (binary) {
		names_add(&search->opened_names, str_of(name));
		vec_add(&search->opened, binary);
	}
	return binary;
}

struct binary *search_open(struct search *search, const char *path, struct error *err)
{
	struct binary *binary = search_opened(search, path);
	struct binary_options options = search->options;

	if (binary)
		return binary;
	if (path == options.symbols)
		return search_keep(search, path, binary_open_symbols(path, &options, err));
	if (!search->binaries.n || path != search->binaries.v[0])
		options.symbols = NULL;
	return search_keep(search, path, binary_open_headers(path, &options, err));
}

int search_check_build_id(const struct search *search, const struct binary *binary,
			  const struct module_facts *module, struct error *err)
{
	if (search->force || !build_ids_differ(binary->build_id, module->build_id))
		return 0;
	return error_set(err,
			 "%s: not the binary that was profiled: its build id is %.*s, not %.*s",
			 binary->path, STR_FMT(binary->build_id), STR_FMT(module->build_id));
}

/* The file that the user named which has @build_id, and is a debug file or is not. */
static struct binary *operand_with_id(struct search *search, struct str build_id, bool debug_file)
{
	for (size_t i = 0; build_id.len && i < search->binaries.n; i++) {
		struct binary *binary =
			search_open(search, search->binaries.v[i], &(struct error){ 0 });

		if (binary_has_build_id(binary, build_id) &&
		    binary_is_debug_file(binary) == debug_file)
			return binary;
	}
	return NULL;
}

/* How surely the file @path is @module, from 0 for not at all. */
static unsigned likeness(const char *path, struct str module)
{
	struct str name = str_basename(str_of(path));

	if (str_eq(str_without_dot(str_of(path)), module))
		return 3;
	if (str_eq(name, str_basename(module)))
		return 2;
	return minix_name_may_be_cut(module) && str_starts(name, module);
}

/* The file that the user named for the module, judging by names alone; or NULL. */
static const char *operand_by_name(const struct query *query)
{
	const struct search *search = query->search;
	const char *symbols = search->options.symbols, *best = NULL;

	if (!query->path.len && search->program)
		return search->program;
	if (!query->path.len)
		return search->binaries.n ? search->binaries.v[0] : symbols ? symbols : "a.out";
	if (symbols && likeness(symbols, query->path) == 3)
		return symbols;
	vec_each(path, &search->binaries) {
		if (likeness(*path, query->path) > (best ? likeness(best, query->path) : 0))
			best = *path;
	}
	return best;
}

/* The first cached file of @kind that has the module's build id. */
static struct binary *open_cached(const struct query *query, enum cached_kind kind)
{
	struct search *search = query->search;
	struct candidates list = { .arena = &search->arena };
	struct binary *binary = NULL;

	candidates_add_cached(&list, kind, query->facts->build_id, search->options.debug_dir);
	for (size_t i = 0; !binary && i < list.paths.n; i++) {
		binary = search_open(search, list.paths.v[i], &(struct error){ 0 });
		binary = binary_has_build_id(binary, query->facts->build_id) ? binary : NULL;
	}
	vec_free(&list.paths);
	return binary;
}

struct binary *query_open_stand_in(const struct query *query)
{
	struct binary *binary = open_cached(query, CACHED_BINARY);

	if (!binary)
		binary = operand_with_id(query->search, query->facts->build_id, true);
	if (!binary)
		binary = open_cached(query, CACHED_DEBUG_FILE);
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
	struct binary *right = NULL;

	query_add_candidates(query, &list);
	for (size_t i = 0; !right && i < list.paths.n; i++) {
		const char *path = list.paths.v[i];
		struct binary *binary =
			search_open(query->search, path,
				    query->found->other_build ? &(struct error){ 0 } : query->err);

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

/* Set found->binary to the file that the user named for the module, if there is one. */
static int open_given(const struct query *query)
{
	struct search *search = query->search;
	struct found *found = query->found;
	const char *path = operand_by_name(query);
	bool is_kernel = str_eq(query->path, STR("[kernel]")) || str_eq(query->path, STR("kernel"));

	if (search->kernel && is_kernel)
		path = search->kernel;
	else if (query->path.len || !(search->program || search->options.symbols))
		found->binary = operand_with_id(search, query->facts->build_id, false);
	if (found->binary || !path)
		return 0;
	found->binary = path == search->kernel ? query_open_given_kernel(query)
					       : search_open(search, path, query->err);
	if (!found->binary && query->err->code == ENOENT && !query->path.len && !search->binaries.n)
		return error_set(query->err, "%s; name the profiled program as an operand",
				 query->err->text);
	if (!found->binary)
		return -1;
	if (search_check_build_id(search, found->binary, query->facts, query->err) < 0)
		return error_set(query->err, "%s; --force overrides", query->err->text);
	return 0;
}

/* If the user named both a binary and its debug file, in either order, use the two together. */
static struct binary *with_debug_operand(struct search *search, struct binary *binary)
{
	struct binary *code = binary_is_debug_file(binary)
				      ? operand_with_id(search, binary->build_id, false)
				      : binary;
	const struct binary *debug = operand_with_id(search, binary->build_id, true);

	if (code && debug)
		code->options.debug_file = debug->path;
	return code ? code : binary;
}

void search_adopt(struct search *search, struct str module, struct binary *binary)
{
	uint32_t id = names_add(&search->adopted_names, module);

	vec_extend(&search->adopted, id + 1);
	binary_close(search->adopted.v[id]);
	search->adopted.v[id] = binary;
}

int search_find(struct search *search, const struct module_facts *module, struct found *found,
		struct error *err)
{
	struct str name = module->binary.len && !search->kernel ? module->binary : module->path;
	uint32_t adopted = names_find(&search->adopted_names, module->path);
	struct query query = { search, module, .deleted = str_ends(name, DELETED), .found = found,
			       .err = err };

	name.len -= query.deleted ? DELETED.len : 0;
	query.path = unescape(&search->arena, name);
	*found = (struct found){ 0 };
	if (adopted != NO_ID) {
		*found = (struct found){ search->adopted.v[adopted], .stands_in = true };
		if (!found->binary)
			error_set(err, "its file changed while it ran");
		return 0;
	}
	if (open_given(&query) < 0)
		return -1;
	found->given = found->binary;
	if (!found->given)
		found->binary = query_open_unnamed(&query);
	if (found->binary) {
		found->other_build = false;
		found->binary = with_debug_operand(search, found->binary);
		found->binary->options.is_vdso |= str_starts(module->path, STR("[vdso"));
	}
	return 0;
}

static int check_present(const char *path, struct error *err)
{
	return path && access(path, R_OK) < 0 ? error_errno(err, path, errno) : 0;
}

/* gprof takes the profile after the program, so people make that mistake here. */
static int check_binary(const char *path, struct error *err)
{
	static const char *const profiles[] = { "gmon", "#pro", "PERF", "samp", "arc\t" };
	char magic[4];
	struct str head = file_head(path, magic, sizeof(magic));

	for (size_t i = 0; i < ARRAY_SIZE(profiles); i++) {
		if (str_eq(head, str_of(profiles[i])))
			return error_set(
				err,
				"%s: this is a profile, not a program; pipe it in from prof-decode",
				path);
	}
	return check_present(path, err);
}

int search_check(const struct search *search, struct error *err)
{
	const char *const others[] = { search->kernel, search->sysroot, search->minix_tree,
				       search->options.symbols, search->options.debug_dir };
	int rc = 0;

	for (size_t i = 0; !rc && i < search->binaries.n; i++)
		rc = check_binary(search->binaries.v[i], err);
	for (size_t i = 0; !rc && i < ARRAY_SIZE(others); i++)
		rc = check_present(others[i], err);
	return rc;
}

int search_check_unchanged(const struct search *search, struct error *err)
{
	vec_each(binary, &search->opened) {
		if (binary_check_unchanged(*binary, err) < 0)
			return -1;
	}
	return 0;
}

void search_free(struct search *search)
{
	vec_each(binary, &search->opened)
		binary_close(*binary);
	vec_each(binary, &search->adopted)
		binary_close(*binary);
	vec_free(&search->adopted);
	names_free(&search->adopted_names);
	kallsyms_free(&search->kallsyms);
	vec_free(&search->opened);
	vec_free(&search->binaries);
	vec_free(&search->directories);
	names_free(&search->opened_names);
	arena_free(&search->arena);
}
