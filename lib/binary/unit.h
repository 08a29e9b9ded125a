/* One DWARF compilation unit's lines and inlined calls, read once into flat tables. */
#ifndef PROF_BINARY_UNIT_H
#define PROF_BINARY_UNIT_H
#include <elfutils/libdw.h>

#include "binary/binary.h"

/* From this address to the next row's, the code is of this line. */
struct line_row {
	uint64_t address;
	uint32_t line;
	uint32_t file; /* NO_ID between sequences */
};

struct inlined_call {
	Dwarf_Die die;
	struct str name;     /* filled in by lines.c */
	uint32_t parent;     /* NO_ID if it was inlined into the real function */
	uint32_t file, line; /* of the call */
};

struct compile_unit {
	Dwarf_Off offset;
	bool wanted, loaded;
	const char *damage; /* why it could not be read, or NULL */
	const char *directory;
	Dwarf_Files *files;
	VEC(struct str) file_names; /* filled in by lines.c */
	VEC(struct line_row) rows;
	size_t last_row; /* that lines.c looked up */
	VEC(struct inlined_call) calls;
	struct spans innermost; /* numbers in `calls` */
};

/* Read the unit through @dwarf, which no other thread is using and which must outlive it. */
void unit_load(struct compile_unit *unit, Dwarf *dwarf, const struct binary *binary, bool inlines);
void unit_free(struct compile_unit *unit);

/* Add the code of @die to @spans under @id, less what the linker threw away. False if it has none.
 */
bool die_add_ranges(Dwarf_Die *die, const struct binary *binary, struct spans *spans, size_t id);

/* A string attribute, which may come from the entry's origin or specification; or NULL. */
const char *die_string(Dwarf_Die *die, unsigned attribute);
/* The same from the entry alone. Use it on a unit, where the other would open a split file. */
const char *die_own_string(Dwarf_Die *die, unsigned attribute);

#endif
