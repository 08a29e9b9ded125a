#include "binary/open.h"

#include <errno.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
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

static struct binary *finish(struct binary *binary, int rc)
{
	if (rc < 0) {
		binary_close(binary);
		return NULL;
	}
	binary_sort(binary);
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

/* A vDSO's weak aliases have the names of the C library's functions that call them. */
static void drop_weak_symbols(struct symtab *symtab)
{
	size_t kept = 0;

	vec_each(symbol, &symtab->symbols) {
		if (!(symbol->flags & SYMBOL_WEAK))
			symtab->symbols.v[kept++] = *symbol;
	}
	symtab->symbols.n = kept;
}

static int load_vdso(struct binary *binary, struct error *err)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
	struct elf_file *file = &binary->file;

	if (!header)
		return error_set(err, "this system has no vDSO");

	/* The section headers come last. */
	struct str image = { (const char *)header,
			     header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };

	file->path = binary->path;
	file->fd = memfd_create("vdso", MFD_CLOEXEC);
	if (file->fd < 0 || file_write(file->fd, image))
		return error_errno(err, binary->path, errno);
	if (load_elf(binary, err) < 0)
		return -1;
	drop_weak_symbols(&binary->symtab);
	return 0;
}

struct binary *binary_open_vdso(const struct binary_options *options, struct error *err)
{
	struct binary *binary = binary_create("[vdso]", options);

	return finish(binary, load_vdso(binary, err));
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	if (binary->image.len)
		munmap((void *)binary->image.p, binary->image.len);
	elf_file_close(&binary->file);
	elf_file_close(&binary->debug);
	symtab_free(&binary->symtab);
	vec_free(&binary->sections);
	vec_free(&binary->segments);
	vec_free(&binary->mappings);
	arena_free(&binary->arena);
	free(binary);
}
