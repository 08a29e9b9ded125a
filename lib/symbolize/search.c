/*
 * A module is looked for among the files that the user named, then in the user's directories, then
 * at its own path, and last in the caches that go by build id. The kernel, the vDSO and generated
 * code have no file of their own, and fall back on what the running system offers.
 */
#include "symbolize/search.h"

#include <errno.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "binary/open.h"
#include "symbolize/minix.h"

#define DELETED STR(" (deleted)")

/* One module that is being looked for. */
struct query {
	struct search *search;
	const struct module_facts *facts;
	struct str path; /* unescaped, and without " (deleted)" */
	bool deleted;	 /* its file was removed or replaced while it ran */
	struct found *found;
	struct error *err;
};

static struct binary *opened_before(const struct search *search, const char *name)
{
	uint32_t id = names_find(&search->opened_names, str_of(name));

	return id == NO_ID ? NULL : search->opened.v[id];
}

/* Keep @binary, which may be NULL, under @name. */
static struct binary *remember(struct search *search, const char *name, struct binary *binary)
{
	if (binary) {
		names_add(&search->opened_names, str_of(name));
		vec_add(&search->opened, binary);
	}
	return binary;
}

struct binary *search_open(struct search *search, const char *path, struct error *err)
{
	struct binary *binary = opened_before(search, path);
	struct binary_options options = search->options;

	if (binary)
		return binary;
	if (path == options.symbols)
		return remember(search, path, binary_open_symbols(path, &options, err));
	if (!search->binaries.n || path != search->binaries.v[0])
		options.symbols = NULL;
	return remember(search, path, binary_open_headers(path, &options, err));
}

static bool has_build_id(const struct binary *binary, struct str build_id)
{
	return binary && binary->build_id.len && build_id.len &&
	       !build_ids_differ(binary->build_id, build_id);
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

		if (has_build_id(binary, build_id) && binary_is_debug_file(binary) == debug_file)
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
		binary = has_build_id(binary, query->facts->build_id) ? binary : NULL;
	}
	vec_free(&list.paths);
	return binary;
}

/* A copy of the module's binary, or else its debug file, which has symbols but no code. */
static struct binary *open_stand_in(const struct query *query)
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

	if (query->search->force || has_build_id(binary, query->facts->build_id) ||
	    (!query->deleted && (!query->facts->mtime || modified == query->facts->mtime)))
		return 0;
	return error_set(query->err,
			 "%s: it changed %s the recording, which has no build id for it "
			 "(perf record --buildid-mmap gives one)",
			 binary->path, query->deleted ? "during" : "after");
}

static void add_candidates(const struct query *query, struct candidates *list)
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

/* The first file of the module's name that nothing proves wrong. */
static struct binary *open_by_path(const struct query *query)
{
	struct candidates list = { .arena = &query->search->arena };
	struct binary *right = NULL;

	add_candidates(query, &list);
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

/* binary_open_kallsyms() describes @tag. */
static struct binary *open_kallsyms(const struct query *query, const char *path, const char *tag)
{
	struct search *search = query->search;
	const char *name = arena_printf(&search->arena, "%s %s", path, tag ? tag : "all").p;
	struct binary *binary = opened_before(search, name);
	struct str text;

	if (binary || kallsyms_read(&search->kallsyms, path, &text, query->err) < 0)
		return binary;
	return remember(search, name,
			binary_open_kallsyms(path, text, tag, &search->options, query->err));
}

static bool is_elf(const char *path)
{
	char magic[SELFMAG];

	return str_eq(file_head(path, magic, SELFMAG), STR(ELFMAG));
}

/* kernel_is_running() describes @tag. With no build id, --force takes the running kernel on trust.
 */
static bool is_running(const struct query *query, const char *tag)
{
	return (query->search->force && !query->facts->build_id.len) ||
	       kernel_is_running(&query->search->arena, query->facts, tag);
}

/* vmlinux if it is cached, then perf's copy of kallsyms, and last the running kernel's own. */
static struct binary *open_kernel(const struct query *query)
{
	struct search *search = query->search;
	struct candidates list = { .arena = &search->arena };
	struct binary *binary = open_stand_in(query);

	candidates_add_cached(&list, CACHED_KALLSYMS, query->facts->build_id,
			      search->options.debug_dir);
	for (size_t i = 0; !binary && i < list.paths.n; i++) {
		if (file_is_regular(list.paths.v[i]))
			binary = open_kallsyms(query, list.paths.v[i], "");
	}
	vec_free(&list.paths);
	if (binary)
		return binary;
	if (is_running(query, ""))
		return open_kallsyms(query, RUNNING_KALLSYMS, "");
	error_set(query->err, "it is not known to be the running kernel; -k names a kernel");
	return NULL;
}

static struct binary *open_kernel_module(const struct query *query, const char *tag)
{
	struct search *search = query->search;

	if (search->kernel && !is_elf(search->kernel))
		return open_kallsyms(query, search->kernel, tag);
	if (is_running(query, tag))
		return open_kallsyms(query, RUNNING_KALLSYMS, tag);
	return NULL;
}

static struct binary *open_vdso(const struct query *query)
{
	struct search *search = query->search;
	struct binary *vdso = opened_before(search, "[vdso]");

	if (!vdso)
		vdso = remember(search, "[vdso]", binary_open_vdso(&search->options, query->err));
	if (query->facts->build_id.len ? has_build_id(vdso, query->facts->build_id)
				       : is_running(query, ""))
		return vdso;
	error_set(query->err,
		  query->facts->build_id.len
			  ? "the running kernel has another build of it"
			  : "the profile does not say which kernel ran; --force takes this one");
	return NULL;
}

/* Anybody can write to /tmp. Like perf, trust only the user's own files and root's. */
static struct binary *open_jit_map(const struct query *query)
{
	struct candidates list = { .arena = &query->search->arena };
	struct binary *binary = NULL;
	struct stat status;

	add_candidates(query, &list);
	for (size_t i = 0; !binary && i < list.paths.n; i++) {
		const char *path = list.paths.v[i];

		if (lstat(path, &status) < 0)
			error_errno(query->err, path, errno);
		else if (!S_ISREG(status.st_mode))
			error_set(query->err, "%s: not a regular file", path);
		else if (status.st_uid && status.st_uid != geteuid() && !query->search->force)
			error_set(query->err, "%s: it belongs to another user; --force overrides",
				  path);
		else if (!(binary = opened_before(query->search, path)))
			binary = remember(query->search, path,
					  binary_open_jit_map(path, query->err));
	}
	vec_free(&list.paths);
	return binary;
}

static bool is_jit_map(struct str path)
{
	return str_starts(str_basename(path), STR("perf-")) && str_ends(path, STR(".map"));
}

/* Find a module that the user named no file for. */
static struct binary *open_unnamed(const struct query *query)
{
	const char *tag = kernel_module_tag(&query->search->arena, query->path);
	struct binary *binary = NULL;

	if (str_eq(query->path, STR("[kernel]")))
		return open_kernel(query);
	if (is_jit_map(query->path))
		return open_jit_map(query);
	if (str_eq(query->path, STR("[vdso]")))
		binary = open_vdso(query);
	else if (query->path.p[0] == '[')
		error_set(query->err, "it is not a file");
	else
		binary = open_by_path(query);
	if (!binary)
		binary = open_stand_in(query);
	return binary || !tag ? binary : open_kernel_module(query, tag);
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
	found->binary = path == search->kernel && !is_elf(path)
				? open_kallsyms(query, path, NULL)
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
		found->binary = open_unnamed(&query);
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
