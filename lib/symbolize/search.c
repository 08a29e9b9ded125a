#include "symbolize/search.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "binary/open.h"

struct binary *search_opened(const struct search *search, const char *name)
{
	uint32_t id = strings_find(&search->opened_names, str_of(name));

	return id == NO_ID ? nullptr : search->opened.v[id];
}

struct binary *search_keep(struct search *search, const char *name, struct binary *binary)
{
	if (binary) {
		strings_add(&search->opened_names, str_of(name));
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
		options.symbols = nullptr;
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

struct binary *search_operand_with_id(struct search *search, struct str build_id, bool debug_file)
{
	for (size_t i = 0; build_id.len && i < search->binaries.n; i++) {
		struct binary *binary =
			search_open(search, search->binaries.v[i], &(struct error){});

		if (binary_has_build_id(binary, build_id) &&
		    binary_is_debug_file(binary) == debug_file)
			return binary;
	}
	return nullptr;
}

void search_adopt(struct search *search, struct str module, struct binary *binary)
{
	uint32_t id = strings_add(&search->adopted_names, module);

	vec_extend(&search->adopted, id + 1);
	binary_close(search->adopted.v[id]);
	search->adopted.v[id] = binary;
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

void search_load_ahead(struct search *search)
{
	struct error found_again = {};
	struct binary *binary = search->binaries.n == 1 && !search->options.symbols
					? search_open(search, search->binaries.v[0], &found_again)
					: nullptr;

	if (binary && binary->is_elf && elf_section_named(binary->file.elf, ".interp"))
		binary_load_symbols(binary, &found_again);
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
	strings_free(&search->adopted_names);
	kallsyms_free(&search->kallsyms);
	vec_free(&search->opened);
	vec_free(&search->binaries);
	vec_free(&search->directories);
	strings_free(&search->opened_names);
	arena_free(&search->arena);
}
