#include "binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "stream/record.h"

/* Sections that share bytes would let a small file cost as much as a huge one. */
static bool sections_overlap(Elf *elf)
{
	size_t size = 0;
	uint64_t total = 0;
	GElf_Shdr header;

	elf_rawfile(elf, &size);
	for (Elf_Scn *scn = nullptr; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if (header.sh_type != SHT_NOBITS && header.sh_size <= size)
			total += header.sh_size;
	}
	return total / 2 > size;
}

static int parse_image(struct elf_file *file, struct error *err)
{
	GElf_Ehdr header;
	size_t sections;

	elf_version(EV_CURRENT);
	file->elf = elf_memory((char *)file->image.p, file->image.len);
	if (!file->elf || !gelf_getehdr(file->elf, &header) ||
	    elf_getshdrnum(file->elf, &sections) < 0)
		return error_set(err, "%s: damaged ELF file: %s", file->path, elf_errmsg(-1));
	if (header.e_shoff && !sections)
		return error_set(err, "%s: damaged ELF file: it is cut short", file->path);
	if (sections_overlap(file->elf))
		return error_set(err, "%s: damaged ELF file: its sections overlap", file->path);
	return 1;
}

/* Read the image from @in, which decompresses it. Then release @in. */
static int read_image(struct elf_file *file, struct input *in, int rc, struct error *err)
{
	struct str bytes = {};

	if (rc >= 0)
		rc = input_peek(in, SELFMAG, &bytes, err);
	if (rc >= 0 && str_starts(bytes, STR(ELFMAG)) && (rc = input_all(in, &bytes, err)) >= 0)
		file->image =
			(struct str){ memcpy(mem_resize(nullptr, bytes.len, 1), bytes.p, bytes.len),
				      bytes.len };
	input_close(in);
	input_free(in);
	return rc < 0 ? -1 : file->image.len ? parse_image(file, err) : 0;
}

static int map_image(struct elf_file *file, int fd, struct error *err)
{
	size_t size = (size_t)file->opened.st_size;
	/* libelf writes to the section headers when it decompresses a section. */
	char *bytes =
		mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_NORESERVE, fd, 0);

	if (bytes == MAP_FAILED)
		return error_errno(err, file->path, errno);
	file->image = (struct str){ bytes, size };
	file->mapped = true;
	return parse_image(file, err);
}

int elf_file_open(struct elf_file *file, const char *path, struct error *err)
{
	struct input in = {};
	char magic[SELFMAG] = "";

	*file = (struct elf_file){ .path = path };

	int rc, fd = file_open_regular(path, &file->opened, err);

	if (fd < 0)
		return -1;
	if (!file->opened.st_size || pread(fd, magic, SELFMAG, 0) <= 0)
		rc = error_set(err, "%s: the file is empty", path);
	else if (!memcmp(magic, ELFMAG, SELFMAG))
		rc = map_image(file, fd, err);
	else /* To input_open(), "-" is standard input. */
		rc = read_image(file, &in, input_open(&in, strcmp(path, "-") ? path : "./-", err),
				err);
	close(fd);
	return rc;
}

int elf_file_open_memory(struct elf_file *file, const char *name, struct str bytes,
			 struct error *err)
{
	struct input in = {};

	*file = (struct elf_file){ .path = name };
	return read_image(file, &in, input_open_memory(&in, name, bytes, err), err);
}

void elf_file_close(struct elf_file *file)
{
	elf_end(file->elf);
	if (file->mapped)
		munmap((void *)file->image.p, file->image.len);
	else
		free((void *)file->image.p);
	*file = (struct elf_file){};
}

static bool is_same_inode(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

int elf_file_reopen(const struct elf_file *file, struct error *err)
{
	struct stat now;
	int fd = file_open_regular(file->path, &now, err);

	if (fd < 0 || is_same_inode(&now, &file->opened))
		return fd;
	close(fd);
	return error_set(err, "%s: the file was replaced while it was read", file->path);
}

int elf_file_check_unchanged(const struct elf_file *file, struct error *err)
{
	struct stat now;

	/* A file that was removed or replaced lives on in the mapping. */
	if (!file->mapped || stat(file->path, &now) < 0 || !is_same_inode(&now, &file->opened))
		return 0;
	if (now.st_size == file->opened.st_size && now.st_mtime == file->opened.st_mtime &&
	    now.st_mtim.tv_nsec == file->opened.st_mtim.tv_nsec)
		return 0;
	return error_set(err, "%s: the file changed while it was read", file->path);
}

const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size)
{
	struct str image = file->image;

	return offset <= image.len && size <= image.len - offset ? (const uint8_t *)image.p + offset
								 : nullptr;
}

const char *elf_section_name(Elf *elf, const GElf_Shdr *header)
{
	size_t names;
	const char *name =
		elf_getshdrstrndx(elf, &names) ? nullptr : elf_strptr(elf, names, header->sh_name);

	return name ? name : "";
}

static Elf_Scn *find_section(Elf *elf, const char *name, uint32_t type)
{
	Elf_Scn *section = nullptr;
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
	return find_section(elf, nullptr, type);
}

struct str elf_build_id(Elf *elf, struct arena *arena)
{
	const void *id;
	ssize_t len = dwelf_elf_gnu_build_id(elf, &id);

	return len > 0 ? build_id_text(arena, id, (size_t)len) : STR("");
}
