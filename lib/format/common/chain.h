/* Call chains: stacks as the run-time addresses that a profiler saw. */
#ifndef PROF_FORMAT_COMMON_CHAIN_H
#define PROF_FORMAT_COMMON_CHAIN_H
#include <stdint.h>

#include "base/mem.h"

/*
 * A chain is a list of 64-bit words, innermost first. A word from CHAIN_MARKER up is not an address
 * but a marker, and most markers give the context of the addresses that follow. The values are
 * Linux's.
 */
#define CHAIN_HYPERVISOR ((uint64_t)-32)
#define CHAIN_KERNEL ((uint64_t)-128)
#define CHAIN_USER ((uint64_t)-512)
#define CHAIN_GUEST ((uint64_t)-2048)
#define CHAIN_MARKER ((uint64_t)-4095)
/* Ends a chain whose outer callers are known to be missing. */
#define CHAIN_TRUNCATED CHAIN_MARKER

struct chain {
	VEC(uint64_t) words;
};

/* Append @address, which is changed if it could be taken for a marker. */
static inline void chain_add_address(struct chain *chain, uint64_t address)
{
	vec_add(&chain->words, MIN(address, CHAIN_MARKER - 1));
}

/* Samples are equal if they have the same chain and the same owner. */
struct chain_owner {
	uint32_t counter;      /* an index into chains.counters */
	uint32_t task;	       /* an index into chains.tasks, or NO_ID if no label needs one */
	uint32_t user, kernel; /* address spaces */
};

#endif
