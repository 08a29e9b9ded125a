/* The samples of a profile that are in one unit, added up by node and by edge. */
#ifndef PROF_ANALYSIS_MEASURE_H
#define PROF_ANALYSIS_MEASURE_H
#include "base/table.h"
#include "stream/record.h"

/* A node's part of a measure. */
struct cost {
	count_t samples;
	amount_t self; /* of the samples whose first frame it is */
	/*
	 * Of the samples that have no stack and fell in this real function, or in code inlined into
	 * it. This is the time that is propagated along arcs.
	 */
	amount_t stackless;
	/* Of the other samples that have it in their stack or inlined calls. Each counts once. */
	amount_t seen;
};

/* The time that an edge carries: the callee's own, and that of the functions below the callee. */
struct edge_cost {
	amount_t self, children;
};

/* As in struct cost, for the samples of one label. */
struct part_total {
	amount_t stackless, seen;
};

struct measure {
	struct unit unit; /* its name, and if `one_rate` the period of all samples */
	bool one_rate;
	bool mixed_counts; /* only some units count samples, so `samples` means nothing */
	bool has_stacks;
	uint64_t widest_bin;
	amount_t sum;
	count_t samples;
	/* By node and by edge. They end at the last one with a cost, so use the functions below. */
	VEC(struct cost) costs;
	VEC(struct edge_cost) edge_costs;
	VEC(amount_t) inlined; /* by node: the part of cost.stackless in inlined code */
	/* The breakdown: pairs of a node and a number in profile.parts, and their self times. */
	struct pairs part_keys;
	VEC(amount_t) part_costs;
	VEC(struct part_total) part_totals; /* in place of those, for a breakdown of totals */
};

/*
 * Add the sample @rec to the sums of @measure, and set *@amount to what it is worth. If the two
 * have different names for CPU time, the measure changes to nanoseconds (stream/clocks.h).
 */
int measure_add(struct measure *measure, const struct record *rec, amount_t *amount,
		struct error *err);
void measure_free(struct measure *measure);

static inline bool measure_has_bins(const struct measure *measure)
{
	return measure->widest_bin > 1;
}

static inline struct cost measure_cost(const struct measure *measure, size_t node)
{
	return node < measure->costs.n ? measure->costs.v[node] : (struct cost){};
}

static inline struct edge_cost measure_edge_cost(const struct measure *measure, size_t edge)
{
	return edge < measure->edge_costs.n ? measure->edge_costs.v[edge] : (struct edge_cost){};
}

#endif
