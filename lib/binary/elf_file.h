/* Opening ELF files with libelf, and finding the separate file that holds a binary's debug data. */
#ifndef PROF_BINARY_ELF_FILE_H
#define PROF_BINARY_ELF_FILE_H
#include <gelf.h>

#include "binary/binary.h"

/* Map the file open at file->fd. */
int elf_file_begin(struct elf_file *file, struct error *err);
void elf_file_close(struct elf_file *file);

/* A section's name; "" if it has none. */
const char *elf_section_name(Elf *elf, const GElf_Shdr *header);
/* The first section of that name, or of that type, that has contents; or NULL. */
Elf_Scn *elf_section_named(Elf *elf, const char *name);
Elf_Scn *elf_section_of_type(Elf *elf, uint32_t type);

/* In hex, or empty. */
struct str elf_build_id(Elf *elf, struct arena *arena);

/* The debug file that matches @binary by build id or debug link, or NULL. It is sought once. */
Elf *binary_debug_elf(struct binary *binary);

#endif
