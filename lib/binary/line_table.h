/*
 * The line table of one compilation unit, decoded from .debug_line.
 *
 * libdw can do this, but it sorts the rows of all sequences together. The rows of code that the
 * linker dropped start at address 0, and would then be mixed with those of real code.
 */
#ifndef PROF_BINARY_LINE_TABLE_H
#define PROF_BINARY_LINE_TABLE_H
#include "binary/dwarf_file.h"

/* From this address to the next row's, the code is of this line. */
struct line_row {
	uint64_t address;
	uint32_t line;
	uint32_t file; /* a position in `files`; NO_ID between sequences */
};

struct source_file {
	struct str directory, name; /* they point into the DWARF; either may be empty */
	struct str shown;	    /* filled in by lines.c */
};

/* Empty when zeroed. */
struct line_table {
	VEC(struct line_row) rows; /* by address */
	VEC(struct source_file) files;
	/* Set it before reading to keep, by address, the rows that cover no code. */
	bool keeps_codeless;
	VEC(struct line_row) codeless;
};

/* Decode the table at @offset in .debug_line. False if it is damaged. */
bool line_table_read(struct line_table *table, const struct dwarf_file *dwarf, uint64_t offset,
		     const struct binary *binary);
void line_table_free(struct line_table *table);

/* Whether the linker kept the whole functions that DWARF places from @start to @end. */
bool is_linked_code(const struct binary *binary, uint64_t start, uint64_t end);

#endif
