/* Unpacking compressed debug sections for libdw, which does that at a third of the speed. */
#ifndef PROF_BINARY_PACKED_SECTIONS_H
#define PROF_BINARY_PACKED_SECTIONS_H
#include "binary/elf_file.h"

/*
 * Make the DWARF sections of @elf that we read look as if they had never been compressed, and hide
 * the other large ones. Their bytes go into @arena. False if one is damaged.
 */
bool unpack_debug_sections(Elf *elf, unsigned threads, struct arena *arena);

#endif
