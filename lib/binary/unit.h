/* One DWARF compilation unit's lines and inlined calls, read once into flat tables. */
#ifndef PROF_BINARY_UNIT_H
#define PROF_BINARY_UNIT_H
#include <elfutils/libdw.h>
#include <stdatomic.h>

#include "binary/binary.h"

/* From this address to the next row's, the code is of this line. */
struct line_row {
	uint64_t address;
	uint32_t line;
	uint32_t file; /* NO_ID between sequences */
};

struct inlined_call {
	uint32_t function;   /* its number in the unit's `functions` */
	uint32_t parent;     /* NO_ID if it was inlined into the real function */
	uint32_t file, line; /* of the call */
};

/* The name of a file or an inlined function. */
struct unit_name {
	const char *raw;
	struct str shown; /* filled in by lines.c */
};

struct compile_unit {
	Dwarf_Off offset;
	const char *directory;
	bool wanted;
	atomic_bool loaded; /* until then, another thread may be writing the rest */

	const char *damage; /* why it could not be read, or NULL */
	VEC(struct unit_name) files, functions;
	VEC(struct line_row) rows;
	size_t last_row; /* that lines.c looked up */
	VEC(struct inlined_call) calls;
	struct spans innermost; /* numbers in `calls` */
	struct arena arena;
};

/* Read the unit through @dwarf, which no other thread is using. It keeps nothing of @dwarf's. */
void unit_load(struct compile_unit *unit, Dwarf *dwarf, const struct binary *binary, bool inlines);
void unit_free(struct compile_unit *unit);

/* Add the code of @die to @spans under @id, less what the linker discarded. False for none. */
bool die_add_ranges(Dwarf_Die *die, const struct binary *binary, struct spans *spans, size_t id);

/* A string attribute of the entry itself, or NULL. It opens no split file to look further. */
const char *die_own_string(Dwarf_Die *die, unsigned attribute);

#endif
