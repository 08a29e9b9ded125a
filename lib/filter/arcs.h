/* The call graph of the records that a step has held, for estimating their callers. */
#ifndef PROF_FILTER_ARCS_H
#define PROF_FILTER_ARCS_H
#include "analysis/propagate.h"
#include "base/sort.h"
#include "stream/tally.h"

/*
 * As in gprof, a cycle of functions counts as one. So records are tied to components
 * (analysis/propagate.h), whose numbers put callees before their callers.
 */
struct arc_graph {
	size_t components;
	/* By entry of the tally. */
	uint32_t *callee; /* for a sample or a block, the component that it lies in */
	uint32_t *caller; /* for a sample or a block, the same */
	/* The entries that are calls from one component into another, by rising callee. */
	VEC(struct keyed) calls;
};

/* Only the arcs whose entries are set in @joins can form a cycle. Null stands for all. */
void arc_graph_init(struct arc_graph *graph, struct tally *tally, const bool *joins);
void arc_graph_free(struct arc_graph *graph);

/*
 * The position of @rec's holder: the real function that holds the sampled instruction or, in an
 * arc, the call. Only the arcs into the holder tell who called it. The frames before it are inline,
 * except for an arc's callee.
 */
size_t holder_index(const struct record *rec);

/* @count times @fraction, which is from 0 to 1, to the nearest millionth. */
static inline count_t count_times(count_t count, double fraction)
{
	count_t part = (count_t)(to_double(count) * fraction + 0.5);

	return fraction >= 1 ? count : MIN(part, count);
}

#endif
