/* An ELF file in memory. It holds no descriptor, so any number can be open at once. */
#ifndef PROF_BINARY_ELF_FILE_H
#define PROF_BINARY_ELF_FILE_H
#include <gelf.h>
#include <sys/stat.h>

#include "base/mem.h"

/* Closed when zeroed. */
struct elf_file {
	Elf *elf;
	const char *path; /* borrowed */
	struct stat opened;
	struct str image; /* a private, writable copy of the bytes */
	bool mapped;	  /* the image maps `path`; otherwise it was allocated */
};

/*
 * Open the regular file at @path, which may be compressed, as kernel modules are. Returns 1, or 0
 * if it is not ELF, or -1. In every case, release @file with elf_file_close().
 */
int elf_file_open(struct elf_file *file, const char *path, struct error *err);
/* Open a copy of @bytes, which may be compressed. Returns the same. */
int elf_file_open_memory(struct elf_file *file, const char *name, struct str bytes,
			 struct error *err);
void elf_file_close(struct elf_file *file);

/* A new descriptor of file->path, or -1 if that is no longer the file that was opened. */
int elf_file_reopen(const struct elf_file *file, struct error *err);
/* Fail if the file was written to since it was opened, as the mapping then changes too. */
int elf_file_check_unchanged(const struct elf_file *file, struct error *err);

/* A section's name; "" if it has none. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The @size bytes at @offset in the file, or null if they are not all there. */
const uint8_t *elf_file_bytes(const struct elf_file *file, uint64_t offset, uint64_t size);

/* The first section of that name, or of that type, that has contents; or null. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);
Elf_Scn *elf_section_of_type(Elf *elf, uint32_t type);

/* The GNU build id in hex, or empty. */
struct str elf_build_id(Elf *elf, struct arena *arena);

#endif
