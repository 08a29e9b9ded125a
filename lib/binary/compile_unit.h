/* The lines and inlined calls of one DWARF compilation unit, read once into flat tables. */
#ifndef PROF_BINARY_COMPILE_UNIT_H
#define PROF_BINARY_COMPILE_UNIT_H
#include <stdatomic.h>

#include "binary/line_table.h"

struct inlined_call {
	uint32_t function;   /* a position in the unit's `inlined` */
	uint32_t parent;     /* the call that it lies in; NO_ID for the real function */
	uint32_t file, line; /* of the call */
};

struct inlined_function {
	const char *raw;  /* Null if it has no name */
	struct str shown; /* filled in by lines.c */
};

struct compile_unit {
	Dwarf_Off offset;
	const char *directory; /* where it was compiled, or null */
	bool wanted;
	atomic_bool loaded; /* until it is set, another thread may be writing the rest */

	char *damage; /* why some of it could not be read, or null */
	struct line_table table;
	VEC(struct inlined_function) inlined;
	VEC(struct inlined_call) calls;
	struct spans innermost_call; /* positions in `calls` */
	VEC(Dwarf_Die) functions;    /* those that have code of their own */
	struct spans function_at;    /* positions in `functions` */
};

/*
 * Read the unit's lines and, with @inlines, its functions and inlined calls. No other thread may be
 * using @dwarf's handle number @handle.
 */
void compile_unit_load(struct compile_unit *unit, const struct dwarf_file *dwarf, unsigned handle,
		       const struct binary *binary, bool inlines);
void compile_unit_free(struct compile_unit *unit);

/* Add the code of a unit or a function to @spans under @id. False if the linker kept none of it. */
bool die_add_ranges(Dwarf_Die *die, const struct binary *binary, struct spans *spans, size_t id);

/* A string attribute of the entry itself, or null. It never makes libdw open a .dwo file. */
const char *die_own_string(Dwarf_Die *die, unsigned attribute);

#endif
