/*
 * A recording of running processes: their forks, execs, mappings and names, and their samples as
 * run-time addresses. A reader gives these in any order, each with its time. Every sample is then
 * resolved against the state that its process had at that time.
 *
 * Equal chains of addresses are stored once, and resolved once for each state they were seen in.
 */
#ifndef PROF_FORMAT_COMMON_TIMELINE_H
#define PROF_FORMAT_COMMON_TIMELINE_H
#include "format/common/history.h"

/* In a chain, these say where the addresses after them are. The values are those of Linux. */
#define CONTEXT_HYPERVISOR ((uint64_t)-32)
#define CONTEXT_KERNEL ((uint64_t)-128)
#define CONTEXT_USER ((uint64_t)-512)
/* The next word is the key that timeline_defer() gives the rest of the chain under. */
#define CONTEXT_DEFERRED ((uint64_t)-640)
#define CONTEXT_GUEST ((uint64_t)-2048)
#define CONTEXT_LOWEST ((uint64_t)-4095)

struct chain_owner {
	uint32_t source; /* the reader's own number for the counter that took the sample */
	uint32_t pid, tid;
};

/* Zero it, and set `samples`. Before it is resolved, fill `sources`. */
struct timeline {
	struct collector *collector;
	VEC(struct timeline_source {
		uint32_t event;
		uint64_t period; /* what a sample's own period is multiplied by */
	})
	sources;
	/* For kernel addresses that nothing maps, and user ones. Unknown if `kind` is not set. */
	struct module_mapping kernel, user;

	VEC(struct change) changes;
	struct names chains;
	VEC(struct timed_sample) timed;
	VEC(uint64_t) words; /* the chains of the last samples, which have no number yet */
	size_t waiting;
	struct pairs deferred_keys;
	VEC(struct str) deferred;
};

void timeline_free(struct timeline *timeline);

void timeline_change(struct timeline *timeline, struct change change);

/* Room for a chain of @words: a context, then addresses, innermost first, and further contexts. */
uint64_t *timeline_begin(struct timeline *timeline, size_t words);
/* Take the chain, which stops at @end, as @count samples that each have @period. */
void timeline_sample(struct timeline *timeline, const uint64_t *end, struct chain_owner owner,
		     uint64_t time, uint32_t count, uint64_t period);
/* Take it as the user addresses that the chains with @key lack. */
void timeline_defer(struct timeline *timeline, const uint64_t *end, uint64_t key);

/* Resolve the samples and feed @sink. */
int timeline_emit(struct timeline *timeline, struct sink *sink, struct error *err);

#endif
