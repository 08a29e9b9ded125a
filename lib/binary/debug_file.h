/* Finding the separate files that hold a binary's symbols and DWARF. */
#ifndef PROF_BINARY_DEBUG_FILE_H
#define PROF_BINARY_DEBUG_FILE_H
#include "binary/binary.h"

/*
 * The debug file that matches @binary by build id or debug link, or null. The first call searches.
 * If a file is there but cannot be read, binary->debug_problem says why.
 */
Elf *binary_debug_elf(struct binary *binary);

/*
 * Open the supplementary file in which dwz put the DWARF that several binaries share. @holder
 * refers to it by @name and the hex @build_id. False if it is not found.
 */
bool binary_open_dwz_file(struct binary *binary, const struct elf_file *holder, const char *name,
			  struct str build_id, struct elf_file *dwz);

#endif
