#include "symbolize/system_modules.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "binary/open.h"

/* binary_open_kallsyms() describes @tag. */
static struct binary *open_kallsyms(const struct query *query, const char *path, const char *tag)
{
	struct search *search = query->search;
	const char *name = arena_printf(&search->arena, "%s %s", path, tag ? tag : "all").p;
	struct binary *binary = search_opened(search, name);
	struct str text;

	if (binary || kallsyms_read(&search->kallsyms, path, &text, query->err) < 0)
		return binary;
	return search_keep(search, name,
			   binary_open_kallsyms(path, text, tag, &search->options, query->err));
}

static bool is_elf(const char *path)
{
	char magic[SELFMAG];

	return str_eq(file_head(path, magic, SELFMAG), STR(ELFMAG));
}

/* As kernel_is_running(), but with no build id --force trusts the running kernel. */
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
	struct binary *binary = query_open_stand_in(query);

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
	return nullptr;
}

static struct binary *open_kernel_module(const struct query *query, const char *tag)
{
	struct search *search = query->search;

	if (search->kernel && !is_elf(search->kernel))
		return open_kallsyms(query, search->kernel, tag);
	if (is_running(query, tag))
		return open_kallsyms(query, RUNNING_KALLSYMS, tag);
	return nullptr;
}

static struct binary *open_vdso(const struct query *query)
{
	struct search *search = query->search;
	struct binary *vdso = search_opened(search, "[vdso]");

	if (!vdso)
		vdso = search_keep(search, "[vdso]",
				   binary_open_vdso(&search->options, query->err));
	if (query->facts->build_id.len ? binary_has_build_id(vdso, query->facts->build_id)
				       : is_running(query, ""))
		return vdso;
	error_set(query->err,
		  query->facts->build_id.len
			  ? "the running kernel has another build of it"
			  : "the profile does not say which kernel ran; --force takes this one");
	return nullptr;
}

/* Anybody can write to /tmp. Like perf, trust only the user's own files and root's. */
static struct binary *open_jit_map(const struct query *query)
{
	struct candidates list = { .arena = &query->search->arena };
	struct binary *binary = nullptr;
	struct stat status;

	query_add_candidates(query, &list);
	for (size_t i = 0; !binary && i < list.paths.n; i++) {
		const char *path = list.paths.v[i];

		if (lstat(path, &status) < 0)
			error_errno(query->err, path, errno);
		else if (!S_ISREG(status.st_mode))
			error_set(query->err, "%s: not a regular file", path);
		else if (status.st_uid && status.st_uid != geteuid() && !query->search->force)
			error_set(query->err, "%s: it belongs to another user; --force overrides",
				  path);
		else if (!(binary = search_opened(query->search, path)))
			binary = search_keep(query->search, path,
					     binary_open_jit_map(path, query->err));
	}
	vec_free(&list.paths);
	return binary;
}

bool is_jit_map(struct str path)
{
	return str_starts(str_basename(path), STR("perf-")) && str_ends(path, STR(".map"));
}

struct binary *query_open_unnamed(const struct query *query)
{
	const char *tag = kernel_module_tag(&query->search->arena, query->path);
	struct binary *binary = nullptr;

	if (str_eq(query->path, KERNEL_MODULE))
		return open_kernel(query);
	if (is_jit_map(query->path))
		return open_jit_map(query);
	if (str_eq(query->path, STR("[vdso]")))
		binary = open_vdso(query);
	else if (query->path.p[0] == '[')
		error_set(query->err, "it is not a file");
	else
		binary = query_open_by_path(query);
	if (!binary)
		binary = query_open_stand_in(query);
	return binary || !tag ? binary : open_kernel_module(query, tag);
}

struct binary *query_open_given_kernel(const struct query *query)
{
	const char *path = query->search->kernel;

	return is_elf(path) ? search_open(query->search, path, query->err)
			    : open_kallsyms(query, path, nullptr);
}
