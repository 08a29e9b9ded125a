/*
 * Turning the call chains of a recording into stacks.
 *
 * Most samples repeat an earlier chain, so equal chains are counted first. Each distinct chain is
 * then turned into frames only once, by the address space that its process had at the time, and
 * goes to the collector.
 */
#ifndef PROF_FORMAT_COMMON_CHAINS_H
#define PROF_FORMAT_COMMON_CHAINS_H
#include "format/common/chain_counts.h"
#include "format/common/processes.h"

/* Zero it and set `collector`. */
struct chains {
	struct collector *collector;
	struct processes processes;
	/* The counters that took the samples. List them before chains_trim() or chains_emit(). */
	VEC(struct chain_counter {
		uint32_t event;	 /* from collector_event() */
		uint64_t period; /* multiplies each sample's own period */
	})
	counters;
	/* Optional: the mappings to use for kernel and user addresses that lie in no other. */
	struct module_mapping kernel, user;

	struct strings task_keys;
	VEC(struct task) tasks;
	struct chain_counts counts;
};

void chains_free(struct chains *chains);

/*
 * Fill in @owner, apart from its counter, for a sample of this thread taken now. @time is in
 * nanoseconds. Returns false if the options leave the sample out.
 */
bool chains_select(struct chains *chains, uint32_t pid, uint32_t tid, uint64_t time,
		   struct chain_owner *owner);

/* Count @count samples of @chain, each of which has @period. */
static inline void chains_add(struct chains *chains, struct chain_owner owner,
			      const struct chain *chain, uint64_t count, uint64_t period)
{
	chain_counts_add(&chains->counts, owner, chain->words.v, chain->words.n, count, period);
}

/*
 * Give the collector the chains that have been counted, if they take much memory. Many processes
 * that run one program have the same stacks at different addresses, so this keeps memory in line
 * with the distinct stacks.
 */
int chains_trim(struct chains *chains, struct error *err);

/* Give the collector the rest, and have it feed @sink. */
int chains_emit(struct chains *chains, struct sink *sink, struct error *err);

#endif
