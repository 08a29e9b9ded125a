/* A binary's DWARF, opened with libdw: in the binary itself or in its debug file. */
#ifndef PROF_BINARY_DWARF_FILE_H
#define PROF_BINARY_DWARF_FILE_H
#include <elfutils/libdw.h>

#include "binary/binary.h"

#define DWARF_HANDLES_MAX 8

/* Closed when zeroed. */
struct dwarf_file {
	/* A handle serves one thread at a time. They all share the sections' bytes. */
	Dwarf *handles[DWARF_HANDLES_MAX];
	unsigned n_handles;
	const char *path;
	struct str line, line_str, str; /* .debug_line, .debug_line_str and .debug_str */
	const char *problem;		/* why some of the DWARF is missing, or null */

	Elf *own_elf;
	struct arena unpacked; /* the sections that were compressed */
	struct elf_file dwz;
	Dwarf *dwz_handles[DWARF_HANDLES_MAX];
};

/* Open it for up to @threads threads. False if there is no DWARF. Close @file in either case. */
bool dwarf_file_open(struct dwarf_file *file, struct binary *binary, unsigned threads);
void dwarf_file_close(struct dwarf_file *file);

/* Why dwarf_file_open() was false, and what the user can do about it. */
const char *dwarf_file_why_none(struct binary *binary);

#endif
