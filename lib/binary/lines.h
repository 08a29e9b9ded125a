/*
 * Source lines and inlined calls, from DWARF. Only the units that are asked about are read.
 *
 * A file under lines_root() is named relative to it, so that builds in different directories agree.
 */
#ifndef PROF_BINARY_LINES_H
#define PROF_BINARY_LINES_H
#include "binary/binary.h"

struct lines;

/* A position in the source. Strings are escaped, and live as long as the `lines`. */
struct place {
	struct str file; /* empty if unknown */
	uint32_t line;	 /* 0 if unknown */
	uint64_t end;	 /* all the code up to this address has the same place */
	/* The inlined call that the line belongs to; NO_ID in the real function. */
	uint32_t call;
	struct compile_unit *unit;
};

/* Null if @binary has no DWARF. It must outlive the result. */
struct lines *lines_open(struct binary *binary, bool inlines);
void lines_close(struct lines *lines); /* accepts null */

/* The directory, escaped, that all the units were compiled under; or empty. */
struct str lines_root(const struct lines *lines);

/*
 * Optional: say which addresses will be looked up, so that their units can be read in parallel.
 * False if there is nothing left to read for @address.
 */
bool lines_want(struct lines *lines, uint64_t address);
/* Read those units now. Otherwise the first lookup starts to read them in the background. */
void lines_load_wanted(struct lines *lines);

struct place lines_at(struct lines *lines, uint64_t address);

/* The same, but @lines may be null. */
static inline struct place place_of(struct lines *lines, uint64_t address)
{
	return lines ? lines_at(lines, address)
		     : (struct place){ .end = UINT64_MAX, .call = NO_ID };
}

/*
 * An optimizer leaves a row with no code for a statement whose code it moved or merged. Call this
 * right after lines_open() to keep such rows.
 */
void lines_keep_codeless(struct lines *lines);
/* The file and line of number @index of those from @from to @to inclusive. False past the last. */
bool lines_codeless_at(struct lines *lines, uint64_t from, uint64_t to, size_t index,
		       struct place *place);

/* Where the function at @address is defined, if that is known. It needs `inlines`. */
struct place lines_declaration(struct lines *lines, uint64_t address);

/* Whether the function at @address is known to have been optimized. It needs `inlines`. */
bool lines_is_optimized(struct lines *lines, uint64_t address);

/* Return the name of the inlined function that @place is in, and move @place out to its call. */
struct str lines_step_out(struct lines *lines, struct place *place);

/* Add the linker name of every function that was inlined anywhere. It reads all the units. */
void lines_inlined_functions(struct lines *lines, struct strings *raw_names);

/* Why some unit that was asked about could not be read, or null. */
const char *lines_damage(struct lines *lines);

#endif
