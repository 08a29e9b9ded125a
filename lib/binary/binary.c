#include <unistd.h>

#include "base/file.h"
#include "binary/elf_file.h"
#include "binary/load.h"

static struct binary *binary_create(const char *path, const struct binary_options *options)
{
	struct binary *binary = mem_zero(1, sizeof(*binary));

	binary->path = arena_copy(&binary->arena, str_of(path)).p;
	binary->options = *options;
	binary->symtab.naming.raw = options->raw_names;
	binary->file.fd = binary->debug.fd = -1;
	return binary;
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void binary_sort_sections(struct binary *binary)
{
	vec_sort(&binary->sections, by_address);
}

static struct binary *finish(struct binary *binary, int rc)
{
	if (rc < 0) {
		binary_close(binary);
		return NULL;
	}
	vec_sort(&binary->mappings, by_address);
	symtab_build(&binary->symtab);
	return binary;
}

static int load_any(struct binary *binary, struct error *err)
{
	struct elf_file *file = &binary->file;
	char magic[SELFMAG] = "";

	file->path = binary->path;
	file->fd = file_open_regular(binary->path, &file->opened, err);
	if (file->fd < 0)
		return -1;
	if (pread(file->fd, magic, sizeof(magic), 0) <= 0)
		return error_set(err, "%s: the file is empty", binary->path);
	if (!memcmp(magic, ELFMAG, SELFMAG))
		return load_elf(binary, err);
	return load_with_bfd(binary, file->fd, err);
}

struct binary *binary_open(const char *path, const struct binary_options *options,
			   struct error *err)
{
	struct binary *binary = binary_create(path, options);
	int rc = load_any(binary, err);

	if (!rc && options->symbols) {
		binary->symtab.symbols.n = 0;
		rc = load_nm(binary, options->symbols, err);
	}
	return finish(binary, rc);
}

struct binary *binary_open_symbols(const char *path, const struct binary_options *options,
				   struct error *err)
{
	struct binary *binary = binary_create(path, options);

	return finish(binary, load_nm(binary, path, err));
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	elf_file_close(&binary->file);
	elf_file_close(&binary->debug);
	symtab_free(&binary->symtab);
	vec_free(&binary->sections);
	vec_free(&binary->segments);
	vec_free(&binary->mappings);
	arena_free(&binary->arena);
	free(binary);
}

int binary_check_unchanged(const struct binary *binary, struct error *err)
{
	if (file_check_unchanged(binary->file.fd, &binary->file.opened, binary->file.path, err) < 0)
		return -1;
	return file_check_unchanged(binary->debug.fd, &binary->debug.opened, binary->debug.path,
				    err);
}

/* Whether @name is @stem, or @stem with a symbol version. */
static bool is_named(const char *name, struct str stem)
{
	return name[0] == stem.p[0] && !strncmp(name, stem.p, stem.len) &&
	       (!name[stem.len] || name[stem.len] == '@');
}

void binary_observe(struct binary *binary, const char *name, uint64_t address, bool defined)
{
	naming_observe(&binary->symtab.naming, name);
	if (defined &&
	    (is_named(name, STR("etext")) || (!binary->etext && is_named(name, STR("_etext")))))
		binary->etext = address;
	/* Every glibc program refers to this; only the start-up code of -pg defines it. */
	binary->glibc_profiling |= defined && is_named(name, STR("__gmon_start__"));
	binary->threads |= !defined && (is_named(name, STR("pthread_create")) ||
					is_named(name, STR("GOMP_parallel")) ||
					is_named(name, STR("__kmpc_fork_call")) ||
					!strncmp(name, "_ZNSt6thread15_M_start", 22));
}

bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	vec_each(segment, &binary->segments) {
		if (offset - segment->offset < segment->size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}
