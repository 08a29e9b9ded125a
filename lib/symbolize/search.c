#include "symbolize/search.h"

#include <errno.h>
#include <glob.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "binary/open.h"
#include "stream/facts.h"

/* MINIX cuts a process's name to one of these lengths. */
#define IS_CUT_LENGTH(len) ((len) == 7 || (len) == 8 || (len) == 15 || (len) == 16)

static bool is_elf(const char *path)
{
	char magic[SELFMAG];

	return str_eq(file_head(path, magic, SELFMAG), STR(ELFMAG));
}

static struct binary *open_once(struct search *search, const char *path, struct error *err)
{
	uint32_t id = names_find(&search->opened_paths, str_of(path));
	struct binary_options options = search->options;
	bool text = path == options.symbols || (path == search->kernel && !is_elf(path));

	if (id != NO_ID)
		return search->opened.v[id];
	if (!search->binaries.n || path != search->binaries.v[0])
		options.symbols = NULL;

	struct binary *binary = (text ? binary_open_symbols : binary_open)(path, &options, err);

	if (binary) {
		names_add(&search->opened_paths, str_of(path));
		vec_add(&search->opened, binary);
	}
	return binary;
}

/* How surely the file @path is @module: 0 for not at all. */
static unsigned likeness(struct str path, struct str module)
{
	struct str name = str_basename(path);

	if (str_eq(str_without_dot(path), module))
		return 3;
	if (str_eq(name, str_basename(module)))
		return 2;
	return IS_CUT_LENGTH(module.len) && str_starts(name, module);
}

/* The binary that the user gave for @module: by name, or else by build id. NULL if none. */
static const char *given_path(struct search *search, struct str module, struct str build_id)
{
	const char *best = NULL;
	unsigned best_likeness = 0;
	struct error ignored;

	if (!module.len)
		return search->binaries.n	 ? search->binaries.v[0]
		       : search->options.symbols ? search->options.symbols
						 : "a.out";
	if (search->kernel && (str_eq(module, STR("[kernel]")) || str_eq(module, STR("kernel"))))
		return search->kernel;
	if (search->options.symbols && likeness(str_of(search->options.symbols), module) == 3)
		return search->options.symbols;
	vec_each(path, &search->binaries) {
		if (likeness(str_of(*path), module) > best_likeness) {
			best_likeness = likeness(str_of(*path), module);
			best = *path;
		}
	}
	for (size_t i = 0; build_id.len && i < search->binaries.n; i++) {
		const struct binary *binary = open_once(search, search->binaries.v[i], &ignored);

		if (binary && binary->build_id.len && !build_ids_differ(binary->build_id, build_id))
			return search->binaries.v[i];
	}
	return best;
}

struct candidates {
	VEC(const char *) paths;
	struct arena *arena;
};

#define add_candidate(list, ...) vec_add(&(list)->paths, arena_printf((list)->arena, __VA_ARGS__).p)

static void add_minix_candidates(struct candidates *list, const char *tree, struct str name)
{
	static const char *const homes[] = {
		"", "servers/", "drivers/", "fs/", "net/", "drivers/*/"
	};
	const char *cut = IS_CUT_LENGTH(name.len) ? "*" : "";
	char *quoted = arena_alloc(list->arena, 2 * strlen(tree) + 1), *to = quoted;

	if (strpbrk(name.p, "/*?[\\"))
		return;
	for (; *tree; *to++ = *tree++) {
		if (strchr("*?[\\", *tree))
			*to++ = '\\';
	}
	*to = '\0';
	for (size_t i = 0; i < 2 * ARRAY_SIZE(homes); i++) {
		const char *pattern =
			arena_printf(list->arena, "%s/%s%s%s%s/%s%s", quoted, i % 2 ? "minix/" : "",
				     homes[i / 2], name.p, cut, name.p, cut)
				.p;
		glob_t matches;

		if (glob(pattern, 0, NULL, &matches))
			continue;
		for (size_t j = 0; j < matches.gl_pathc; j++) {
			if (!strchr(str_basename(str_of(matches.gl_pathv[j])).p, '.'))
				add_candidate(list, "%s", matches.gl_pathv[j]);
		}
		globfree(&matches);
	}
}

static void add_candidates(const struct search *search, struct candidates *list, struct str module)
{
	if (search->minix_tree)
		add_minix_candidates(list, search->minix_tree, module);
	vec_each(directory, &search->directories)
		add_candidate(list, "%s/%s", *directory, str_basename(module).p);
	/* A module that an earlier pass found is under the sysroot already. */
	if (search->sysroot && !str_starts(module, str_without_dot(str_of(search->sysroot))))
		add_candidate(list, "%s%s%s", search->sysroot, module.p[0] == '/' ? "" : "/",
			      module.p);
	else
		add_candidate(list, "%s", module.p);
}

/* The first candidate with the right build id, or else the first that opens. */
static struct binary *open_best(struct search *search, struct str module, struct str build_id,
				struct error *err)
{
	struct candidates list = { .arena = &search->arena };
	struct binary *best = NULL;

	add_candidates(search, &list, module);
	vec_each(path, &list.paths) {
		struct binary *binary = open_once(search, *path, err);
		bool right = binary && !build_ids_differ(binary->build_id, build_id);

		if (right || !best)
			best = binary;
		if (right)
			break;
	}
	vec_free(&list.paths);
	return best;
}

/* The running kernel's vDSO, if it is known to be the one that was profiled. */
static struct binary *open_vdso(struct search *search, struct str build_id, struct error *err)
{
	if (!build_id.len) {
		error_set(err, "the profile does not give its build id");
		return NULL;
	}
	if (!search->vdso && !(search->vdso = binary_open_vdso(&search->options, err)))
		return NULL;
	if (search->vdso->build_id.len && !build_ids_differ(search->vdso->build_id, build_id))
		return search->vdso;
	error_set(err, "the running kernel has another build of it");
	return NULL;
}

int search_find(struct search *search, struct str module, struct str build_id, struct found *found,
		struct error *err)
{
	struct str raw = unescape(&search->arena, module);
	const char *path = given_path(search, raw, build_id);

	*found = (struct found){ .given = path };
	if (path) {
		found->binary = open_once(search, path, err);
		if (!found->binary && err->code == ENOENT && !module.len && !search->binaries.n)
			return error_set(err, "%s; name the profiled program as an operand",
					 err->text);
		return found->binary ? 0 : -1;
	}
	if (str_eq(raw, STR("[vdso]")))
		found->binary = open_vdso(search, build_id, err);
	else if (raw.p[0] == '[')
		error_set(err, "it is not a file%s",
			  str_eq(raw, STR("[kernel]")) ? "; -k names a kernel" : "");
	else
		found->binary = open_best(search, raw, build_id, err);
	return 0;
}

static int check_present(const char *path, struct error *err)
{
	return path && access(path, R_OK) < 0 ? error_errno(err, path, errno) : 0;
}

/* gprof takes the profile after the program, so people give it here too. */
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
	binary_close(search->vdso);
	vec_free(&search->opened);
	vec_free(&search->binaries);
	vec_free(&search->directories);
	names_free(&search->opened_paths);
	arena_free(&search->arena);
}
