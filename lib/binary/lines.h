/*
 * Source lines and inlined calls, from DWARF. Only the units that are asked about are read.
 *
 * A file under lines_root() is named relative to it, so that builds in different directories agree.
 */
#ifndef PROF_BINARY_LINES_H
#define PROF_BINARY_LINES_H
#include "binary/binary.h"

struct lines;

/* Strings are escaped, and live as long as the `lines`. */
struct place {
	struct str file; /* empty if unknown */
	uint32_t line;	 /* 0 if unknown */
	uint64_t end;	 /* the place holds up to this address */
	/* The inlined call that the line belongs to; NO_ID in the real function. */
	uint32_t call;
	struct compile_unit *unit;
};

/* NULL if @binary has no DWARF. It must outlive the result. */
struct lines *lines_open(struct binary *binary, bool inlines);
void lines_close(struct lines *lines); /* accepts NULL */

/* The directory, escaped, that all the units were compiled under; or empty. */
struct str lines_root(const struct lines *lines);

/* Optional: say first which addresses will be asked about, and their units are read in parallel. */
void lines_want(struct lines *lines, uint64_t address);
/* Read them now. Otherwise that starts at the first question, and goes on behind the answers. */
void lines_load_wanted(struct lines *lines);

struct place lines_at(struct lines *lines, uint64_t address);
/* The same for the first byte of @function, and quicker. */
struct place lines_at_entry(struct lines *lines, const struct symbol *function);

/* The file and line that the function at @address is defined at, if they are known. */
struct place lines_declaration(struct lines *lines, uint64_t address);

/* Return the name of the inlined function that @place is in, and move @place out to its call. */
struct str lines_step_out(struct lines *lines, struct place *place);

/* Why some unit that was asked about could not be read, or NULL. */
const char *lines_damage(struct lines *lines);

#endif
