/*
 * Counting equal call chains, and numbering the places in the distinct ones. For a large recording
 * that is done on a second thread.
 */
#ifndef PROF_FORMAT_COMMON_CHAIN_COUNTS_H
#define PROF_FORMAT_COMMON_CHAIN_COUNTS_H
#include "format/common/chain_places.h"

struct counted_chain {
	struct chain_owner owner;
	uint64_t count;
	uint64_t total; /* of the samples' periods; UINT64_MAX if it has overflowed */
	u128 digest;	/* of its words */
};

/* One struct batched_chain after another. */
typedef VEC(uint64_t) chain_batch;

/* Empty when zeroed. */
struct chain_counts {
	chain_batch batch; /* the chains that wait to be counted */
	size_t size;	   /* about how many bytes the distinct chains take */
	struct distinct_chains *distinct;
	struct parallel *counting; /* while it is set, another thread owns `distinct` */
};

/* Count @count samples of the @n @words, each of which has @period. */
void chain_counts_add(struct chain_counts *counts, struct chain_owner owner, const uint64_t *words,
		      size_t n, uint64_t count, uint64_t period);

/* The distinct chains, in the order in which they came. */
struct counted_chains {
	const struct counted_chain *v;
	size_t n;
	const struct chain_places *places;
};

/* Those that have been added so far. */
struct counted_chains chain_counts_list(struct chain_counts *counts);
/* Leaves @counts empty. */
void chain_counts_free(struct chain_counts *counts);

#endif
