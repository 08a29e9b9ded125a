#include "binary/debug_file.h"

#include <elfutils/libdwelf.h>
#include <libdeflate.h>

#include "base/file.h"
#include "binary/build_id_cache.h"
#include "stream/facts.h"

/* Whether @file has @build_id or, if either has no id, the checksum that a debug link gives. */
static bool is_match(struct binary *binary, const struct elf_file *file, struct str build_id,
		     uint32_t crc)
{
	struct str id = elf_build_id(file->elf, &binary->arena);

	/* A link may have the binary's own name, and mean a file of that name elsewhere. */
	if (file->opened.st_ino == binary->file.opened.st_ino &&
	    file->opened.st_dev == binary->file.opened.st_dev)
		return false;
	if (id.len && build_id.len)
		return str_eq(id, build_id);
	return libdeflate_crc32(0, file->image.p, file->image.len) == crc;
}

/* Open the first of the candidates that matches, and release the list. */
static bool open_match(struct binary *binary, struct candidates *list, struct str build_id,
		       uint32_t crc, struct elf_file *file)
{
	const char *problem = nullptr;

	vec_each(path, &list->paths) {
		struct error err = {};
		int rc = elf_file_open(file, *path, &err);

		if (rc > 0 &&
		    (*path == binary->options.debug_file || is_match(binary, file, build_id, crc)))
			break;
		if (!rc)
			error_set(&err, "%s: not an ELF file", *path);
		/* A path that cannot be searched, such as another user's home, shows no file. */
		if (rc <= 0 && !problem && S_ISREG(file->opened.st_mode))
			problem = arena_copy(&binary->arena, str_of(err.text)).p;
		elf_file_close(file);
	}
	vec_free(&list->paths);
	if (!file->elf && problem)
		binary->debug_problem = problem;
	return file->elf;
}

/* The places where gdb looks for the file that a .gnu_debuglink names. */
static void add_linked(struct candidates *list, const struct binary *binary, const char *link)
{
	const char *const roots[] = { binary->options.debug_dir, SYSTEM_DEBUG_DIR };
	char *home = file_beside(binary->path, "");

	candidates_add(list, "%s%s", home, link);
	candidates_add(list, "%s.debug/%s", home, link);
	for (size_t i = !roots[0]; i < ARRAY_SIZE(roots); i++) {
		candidates_add(list, "%s/%s%s", roots[i], home, link);
		candidates_add(list, "%s/%s", roots[i], link);
	}
	free(home);
}

Elf *binary_debug_elf(struct binary *binary)
{
	if (binary->debug_searched || !binary->file.elf)
		return binary->debug.elf;

	struct candidates list = { .arena = &binary->arena };
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(binary->file.elf, &crc);

	if (binary->options.debug_file)
		vec_add(&list.paths, binary->options.debug_file);
	if (link)
		add_linked(&list, binary, link);
	candidates_add_cached(&list, CACHED_DEBUG_FILE, binary->build_id,
			      binary->options.debug_dir);
	open_match(binary, &list, linker_build_id(binary->build_id), crc, &binary->debug);
	binary->debug_searched = true;
	return binary->debug.elf;
}

bool binary_open_dwz_file(struct binary *binary, const struct elf_file *holder, const char *name,
			  struct str build_id, struct elf_file *dwz)
{
	const char *debug_dir = binary->options.debug_dir;
	struct candidates list = { .arena = &binary->arena };
	char *beside = file_beside(holder->path, name);

	candidates_add(&list, "%s", beside);
	free(beside);
	/* The name is usually /usr/lib/debug/.dwz/PACKAGE. Try each of its tails. */
	for (const char *tail = name; debug_dir && tail && *tail; tail = strchr(tail + 1, '/'))
		candidates_add(&list, "%s/%s", debug_dir, tail);
	candidates_add_cached(&list, CACHED_DEBUG_FILE, build_id, debug_dir);
	return open_match(binary, &list, build_id, 0, dwz);
}
