/* Numbering the places in call chains. Each distinct place then becomes a frame only once. */
#ifndef PROF_FORMAT_COMMON_CHAIN_PLACES_H
#define PROF_FORMAT_COMMON_CHAIN_PLACES_H
#include "base/table.h"
#include "format/common/chain.h"

struct chain_place {
	uint64_t context; /* a marker; if it is CHAIN_TRUNCATED, the rest means nothing */
	uint64_t address;
	uint32_t space;
	bool is_caller; /* the address follows a call */
};

/* Empty when zeroed. */
struct chain_places {
	struct pairs distinct;
	VEC(uint32_t) numbers; /* those of each chain in turn, with NO_ID after each chain */
};

/* Append the numbers of the places in a chain of @n @words. New places count up from 0. */
void chain_places_add(struct chain_places *places, struct chain_owner owner, const uint64_t *words,
		      size_t n);
struct chain_place chain_places_get(const struct chain_places *places, uint32_t number);
/* About how many bytes they take. */
size_t chain_places_size(const struct chain_places *places);
void chain_places_free(struct chain_places *places);

#endif
