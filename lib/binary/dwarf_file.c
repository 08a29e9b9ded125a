#include "binary/dwarf_file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "binary/debug_file.h"
#include "binary/packed_sections.h"
#include "stream/record.h"

#define CANNOT_UNPACK "its compressed DWARF cannot be unpacked"

static bool has_dwarf(Elf *elf)
{
	return elf &&
	       (elf_section_named(elf, ".debug_info") || elf_section_named(elf, ".zdebug_info"));
}

/* The file that holds @binary's DWARF, or null. */
static const struct elf_file *find_holder(struct binary *binary)
{
	if (has_dwarf(binary->file.elf))
		return &binary->file;
	return has_dwarf(binary_debug_elf(binary)) ? &binary->debug : nullptr;
}

/* The DWARF of a relocatable file, such as a kernel module, has no addresses yet. */
static bool is_relocatable(const struct elf_file *file)
{
	GElf_Ehdr header;

	return !gelf_getehdr(file->elf, &header) || header.e_type == ET_REL;
}

static void unpack(struct dwarf_file *file, Elf *elf, unsigned threads)
{
	if (!unpack_debug_sections(elf, threads, &file->unpacked))
		file->problem = CANNOT_UNPACK;
}

/* The section .debug_@name, once libdw has inflated it. */
static struct str section_bytes(Elf *elf, const char *name, struct arena *arena)
{
	Elf_Scn *section = elf_section_named(elf, arena_printf(arena, ".debug_%s", name).p);

	if (!section)
		section = elf_section_named(elf, arena_printf(arena, ".zdebug_%s", name).p);

	Elf_Data *data = elf_getdata(section, nullptr);

	return data && data->d_buf ? (struct str){ data->d_buf, data->d_size } : STR("");
}

static bool open_handles(Dwarf **handles, unsigned n, Elf *elf)
{
	for (unsigned i = 0; i < n; i++) {
		if (!(handles[i] = dwarf_begin_elf(elf, DWARF_C_READ, nullptr)))
			return false;
	}
	return true;
}

static void attach_dwz_file(struct dwarf_file *file, struct binary *binary,
			    const struct elf_file *holder)
{
	const char *name;
	const void *id;
	ssize_t id_len = dwelf_dwarf_gnu_debugaltlink(file->handles[0], &name, &id);

	if (id_len <= 0)
		return;

	bool found =
		binary_open_dwz_file(binary, holder, name,
				     build_id_text(&binary->arena, id, (size_t)id_len), &file->dwz);

	if (found) {
		unpack(file, file->dwz.elf, file->n_handles);
		found = open_handles(file->dwz_handles, file->n_handles, file->dwz.elf);
	}
	if (!found)
		file->problem =
			arena_printf(&binary->arena, "its dwz file %s was not found", name).p;
	/* Unless it is told that there is none, libdw opens the name itself, unchecked. */
	Dwarf *none = (Dwarf *)-1; /* NOLINT(performance-no-int-to-ptr) */

	for (unsigned i = 0; i < file->n_handles; i++)
		dwarf_setalt(file->handles[i], found ? file->dwz_handles[i] : none);
}

bool dwarf_file_open(struct dwarf_file *file, struct binary *binary, unsigned threads)
{
	const struct elf_file *holder = find_holder(binary);

	if (!holder || is_relocatable(holder))
		return false;

	/* libdw needs a descriptor to learn the directory in which to look for .dwo files. */
	int fd = holder->mapped ? elf_file_reopen(holder, &(struct error){}) : -1;

	if (fd >= 0 && (file->own_elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, nullptr)))
		unpack(file, file->own_elf, threads);

	Elf *elf = file->own_elf ? file->own_elf : holder->elf;
	bool opened = open_handles(file->handles, MIN(threads, DWARF_HANDLES_MAX), elf);

	if (fd >= 0) {
		elf_cntl(file->own_elf, ELF_C_FDDONE);
		close(fd);
	}
	if (!opened)
		return false;
	file->n_handles = MIN(threads, DWARF_HANDLES_MAX);
	file->path = holder->path;
	file->line = section_bytes(elf, "line", &binary->arena);
	file->line_str = section_bytes(elf, "line_str", &binary->arena);
	file->str = section_bytes(elf, "str", &binary->arena);
	attach_dwz_file(file, binary, holder);
	return true;
}

void dwarf_file_close(struct dwarf_file *file)
{
	for (size_t i = 0; i < DWARF_HANDLES_MAX; i++) {
		dwarf_end(file->handles[i]);
		dwarf_end(file->dwz_handles[i]);
	}
	elf_end(file->own_elf);
	elf_file_close(&file->dwz);
	arena_free(&file->unpacked);
}

const char *dwarf_file_why_none(struct binary *binary)
{
	const struct elf_file *holder = find_holder(binary);
	GElf_Chdr compression;

	if (!binary->file.elf)
		return "it is only a list of symbols";
	if (!holder)
		return elf_section_named(binary->file.elf, ".gnu_debuglink")
			       ? "its debug file is missing or of another build"
			       : "compile it with -g";
	if (is_relocatable(holder))
		return "it is not linked";
	if (gelf_getchdr(elf_section_named(holder->elf, ".debug_info"), &compression))
		return CANNOT_UNPACK;
	return "its DWARF cannot be read";
}
