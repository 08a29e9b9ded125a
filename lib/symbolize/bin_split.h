/* Splitting a bin into the functions and lines that it covers. */
#ifndef PROF_SYMBOLIZE_BIN_SPLIT_H
#define PROF_SYMBOLIZE_BIN_SPLIT_H
#include "binary/lines.h"

struct bin_part {
	uint64_t address, size;
	struct symbol *function; /* Null for code that has no symbol */
	struct place place;
};

/* Empty when zeroed. */
struct bin_parts {
	VEC(struct bin_part) list;
	uint64_t size; /* of them all */
};

/*
 * Replace @parts with the code in the @size bytes at @address. Padding is left out, but a bin with
 * no code at all is one part with no function. @lines may be null.
 */
void bin_split(struct bin_parts *parts, const struct binary *binary, struct lines *lines,
	       uint64_t address, uint64_t size);

#endif
