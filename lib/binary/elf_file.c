#include "binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>
#include <zlib.h>

#include "base/file.h"
#include "stream/facts.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

/* Sections that share bytes would let a small file cost as much as a huge one. */
static bool sections_overlap(Elf *elf)
{
	size_t size = 0;
	uint64_t total = 0;
	GElf_Shdr header;

	elf_rawfile(elf, &size);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if (header.sh_type != SHT_NOBITS && header.sh_size <= size)
			total += header.sh_size;
	}
	return total / 2 > size;
}

int elf_file_begin(struct elf_file *file, struct error *err)
{
	GElf_Ehdr header;
	size_t sections;

	elf_version(EV_CURRENT);
	file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &header) ||
	    elf_getshdrnum(file->elf, &sections) < 0)
		return error_set(err, "%s: damaged ELF file: %s", file->path, elf_errmsg(-1));
	if (header.e_shoff && !sections)
		return error_set(err, "%s: damaged ELF file: it is cut short", file->path);
	if (sections_overlap(file->elf))
		return error_set(err, "%s: damaged ELF file: its sections overlap", file->path);
	return 0;
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->fd >= 0)
		close(file->fd);
	*file = (struct elf_file){ .fd = -1 };
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(elf, &names) ? NULL : elf_strptr(elf, names, header->sh_name);

	return name ? name : "";
}

static Elf_Scn *find_section(Elf *elf, const char *name, uint32_t type)
{
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(elf, section))) {
		if (gelf_getshdr(section, &header) && header.sh_type != SHT_NOBITS &&
		    (name ? !strcmp(elf_section_name(elf, &header), name) : header.sh_type == type))
			break;
	}
	return section;
}

Elf_Scn *elf_section_named(Elf *elf, const char *name)
{
	return find_section(elf, name, 0);
}

Elf_Scn *elf_section_of_type(Elf *elf, uint32_t type)
{
	return find_section(elf, NULL, type);
}

struct str elf_build_id(Elf *elf, struct arena *arena)
{
	const void *id;
	ssize_t len = dwelf_elf_gnu_build_id(elf, &id);

	return len > 0 ? build_id_text(arena, id, (size_t)len) : STR("");
}

static bool belongs_to(struct binary *binary, Elf *debug, uint32_t link_crc)
{
	struct str id = elf_build_id(debug, &binary->arena);
	size_t size;

	if (id.len && binary->build_id.len)
		return str_eq(id, binary->build_id);

	const unsigned char *bytes = (const unsigned char *)elf_rawfile(debug, &size);

	return bytes && crc32_z(0, bytes, size) == link_crc;
}

static bool try_debug_file(struct binary *binary, struct str path, uint32_t link_crc)
{
	struct elf_file *debug = &binary->debug;
	struct error ignored;

	debug->path = path.p;
	debug->fd = file_open_regular(path.p, &debug->opened, &ignored);
	/* A link may name the binary itself, and mean a file of that name elsewhere. */
	if (debug->fd >= 0 && debug->opened.st_ino != binary->file.opened.st_ino &&
	    !elf_file_begin(debug, &ignored) && belongs_to(binary, debug->elf, link_crc))
		return true;
	elf_file_close(debug);
	return false;
}

/* The places that gdb looks in, under the directory @root. */
static bool try_debug_dir(struct binary *binary, const char *root, const char *home,
			  const char *link, uint32_t crc)
{
	struct arena *arena = &binary->arena;
	struct str id = binary->build_id;

	if (id.len > 2 && try_debug_file(binary,
					 arena_printf(arena, "%s/.build-id/%.2s/%.*s.debug", root,
						      id.p, STR_FMT(str_from(id, 2))),
					 crc))
		return true;
	return link &&
	       (try_debug_file(binary, arena_printf(arena, "%s/%s%s", root, home, link), crc) ||
		try_debug_file(binary, arena_printf(arena, "%s/%s", root, link), crc));
}

static void find_debug_file(struct binary *binary, const char *home)
{
	const char *debug_dir = binary->options.debug_dir;
	struct arena *arena = &binary->arena;
	GElf_Word crc = 0;
	const char *link = dwelf_elf_gnu_debuglink(binary->file.elf, &crc);

	if (link && (try_debug_file(binary, arena_printf(arena, "%s%s", home, link), crc) ||
		     try_debug_file(binary, arena_printf(arena, "%s.debug/%s", home, link), crc)))
		return;
	if (!debug_dir || !try_debug_dir(binary, debug_dir, home, link, crc))
		try_debug_dir(binary, SYSTEM_DEBUG_DIR, home, link, crc);
}

Elf *binary_debug_elf(struct binary *binary)
{
	if (!binary->debug_searched && binary->file.elf) {
		char *home = file_beside(binary->path, "");

		find_debug_file(binary, home);
		free(home);
	}
	binary->debug_searched = true;
	return binary->debug.elf;
}
