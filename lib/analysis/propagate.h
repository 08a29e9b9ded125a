/*
 * Total time from arcs, as gprof estimates it: a caller gets its callee's time in proportion to its
 * share of the calls. Functions that call one another form a cycle, which counts as one callee.
 */
#ifndef PROF_ANALYSIS_PROPAGATE_H
#define PROF_ANALYSIS_PROPAGATE_H
#include "analysis/profile.h"

/* A strongly connected component: a cycle, or a single node that is in no cycle. */
struct component {
	count_t calls;		 /* from outside it */
	amount_t self, children; /* of the measure that was propagated last */
	uint32_t first, size;	 /* its nodes in `members`; a cycle has two or more */
};

struct call_graph {
	const struct profile *profile;
	/* The arcs from node n are edges[first_edge[n]] up to edges[first_edge[n + 1]]. */
	uint32_t *first_edge, *edges;
	uint32_t *callees;		  /* the callee of each of `edges` */
	VEC(struct component) components; /* callees before their callers */
	uint32_t *component_of, *members;
	amount_t *children; /* by node: what it gets from callees outside its component */
	bool has_estimates; /* some node gets any */
	const double *weights;
	count_t *weighted_calls; /* by component */
};

/* Find the cycles among the edges that are arcs. Chains may be of any depth. */
void call_graph_init(struct call_graph *graph, const struct profile *profile);
/* The same, but the edges of stacks and inlined calls count too. Do not propagate such a graph. */
void call_graph_init_all_edges(struct call_graph *graph, const struct profile *profile);
void call_graph_free(struct call_graph *graph);

/* When time is shared, count each call from node n as @weights[n] calls. No weight is over 1. */
void call_graph_weigh(struct call_graph *graph, const double *weights);

/* Compute the times of @measure. They replace those of an earlier call. */
void call_graph_propagate(struct call_graph *graph, const struct measure *measure);

/* The part of its callee's time that @edge gives its caller. An edge inside a cycle gives none. */
struct edge_cost call_graph_share(const struct call_graph *graph, const struct edge *edge);

/* For headings: "measured", "estimated" or "partly estimated". Null if no callers are known. */
const char *call_graph_totals_are(const struct call_graph *graph, const struct measure *measure);

/* The node's time with its callees'. Samples with stacks are measured, and the others estimated. */
static inline amount_t call_graph_total(const struct call_graph *graph,
					const struct measure *measure, size_t node)
{
	struct cost cost = measure_cost(measure, node);

	return cost.seen + cost.stackless + (graph->has_estimates ? graph->children[node] : 0);
}

#endif
