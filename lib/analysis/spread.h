/* How each node's time is spread over the labels of a profile, such as the ranks of a job. */
#ifndef PROF_ANALYSIS_SPREAD_H
#define PROF_ANALYSIS_SPREAD_H
#include "analysis/propagate.h"

/* A label that has no time in the node counts as 0. */
struct spread {
	amount_t least, sum, greatest;
	uint32_t slowest; /* the label with the greatest, as a number in profile.parts */
	uint32_t labels;  /* how many have some time */
};

/*
 * By node: the spread of self time for BREAKDOWN_BY_LABEL, or of total time for
 * BREAKDOWN_TOTALS_BY_LABEL. Each label's time is propagated by its own calls. The caller frees it.
 */
struct spread *spread_over_labels(const struct call_graph *graph, const struct measure *measure);

#endif
