/* Cutting a bin into the functions and lines that it covers. */
#ifndef PROF_SYMBOLIZE_PIECES_H
#define PROF_SYMBOLIZE_PIECES_H
#include "binary/lines.h"

struct piece {
	uint64_t address, size;
	struct symbol *function; /* NULL for code that has no symbol */
	struct place place;
};

/* Empty when zeroed. */
struct pieces {
	VEC(struct piece) list;
	uint64_t size; /* of them all */
};

/*
 * Replace @pieces with the code in the @size bytes at @address. Padding is left out, but a bin with
 * no code at all is one piece with no function. @lines may be NULL.
 */
void pieces_cut(struct pieces *pieces, const struct binary *binary, struct lines *lines,
		uint64_t address, uint64_t size);

static inline struct place place_of(struct lines *lines, uint64_t address)
{
	return lines ? lines_at(lines, address)
		     : (struct place){ .end = UINT64_MAX, .call = NO_ID };
}

#endif
