/* Counting equal call chains. A large recording's are counted on a second thread. */
#ifndef PROF_FORMAT_COMMON_CHAIN_COUNTS_H
#define PROF_FORMAT_COMMON_CHAIN_COUNTS_H
#include "base/table.h"

/* Samples are equal if they have the same chain and the same owner. */
struct chain_owner {
	uint32_t counter;      /* an index into chains.counters */
	uint32_t task;	       /* an index into chains.tasks, or NO_ID if no label needs one */
	uint32_t user, kernel; /* address spaces */
};

struct counted_chain {
	struct chain_owner owner;
	uint64_t count;
	uint64_t total; /* of the samples' periods; UINT64_MAX if it has overflowed */
	uint64_t length;
	uint64_t words[];
};

/* One struct counted_chain after another. */
typedef VEC(uint64_t) chain_list;

/* Empty when zeroed. */
struct chain_counts {
	chain_list batch; /* the chains that wait to be counted */
	size_t size;	  /* about how many bytes the distinct chains take */
	struct distinct_chains *distinct;
	struct parallel *counting; /* while it is set, another thread owns `distinct` */
};

/* Count @count samples of the @n @words, each of which has @period. */
void chain_counts_add(struct chain_counts *counts, struct chain_owner owner, const uint64_t *words,
		      size_t n, uint64_t count, uint64_t period);
/* The distinct chains so far, in the order in which they came. Sets *@n to their number. */
const struct counted_chain *chain_counts_list(struct chain_counts *counts, size_t *n);
/* Leaves @counts empty. */
void chain_counts_free(struct chain_counts *counts);

/* The one that follows @chain in a list. */
static inline const struct counted_chain *chain_after(const struct counted_chain *chain)
{
	return (const void *)(chain->words + chain->length);
}

#endif
