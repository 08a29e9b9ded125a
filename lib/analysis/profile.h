/*
 * Records added up by function, line, file, module or address: what the reports are made from.
 *
 * A node is one group of frames, an edge joins a caller's node to a callee's, and a measure holds
 * the samples of one unit's name. Numbers follow the order of the input, so reports sort.
 */
#ifndef PROF_ANALYSIS_PROFILE_H
#define PROF_ANALYSIS_PROFILE_H
#include "analysis/arc_filter.h"
#include "analysis/naming.h"
#include "base/table.h"

struct profile_options {
	enum grouping by;
	const char *unit;		  /* leave out the samples of other units; NULL keeps all */
	const struct arc_filter *dropped; /* may be NULL */
	/*
	 * For lines and addresses, which functions may share. Frames that it does not admit go to a
	 * node called FILTERED_OUT. May be NULL.
	 */
	const struct name_filter *filter;
	bool fold_templates;
	bool strip_clones;
	bool stack_edges;  /* measure the edges of stacks and inlined calls too */
	bool callees_only; /* make no edges of arcs; only for lines and addresses */
	bool labels;	   /* keep each label's self time */
};

struct node {
	count_t calls; /* from other functions */
	struct str name;
	uint32_t module;
	bool made_calls;
	bool several_functions; /* see node_function() */
	/* The profile's own. Edges go by their numbers plus one, and 0 is none. */
	bool edges_indexed;
	uint32_t first_edge, newest_edge; /* the first from it, and the newest to it */
	count_t recursive_calls;	  /* from itself */
};

struct edge {
	count_t calls; /* 0 for a call only found in the code, or only seen in stacks */
	uint32_t caller, callee;
};

/* A node's part of a measure. */
struct cost {
	count_t samples;
	amount_t self; /* at frame 1 */
	/* Of samples without stacks: those in this real function, its inlined code included. */
	amount_t held;
	/* Of samples in whose stack or inlined calls it stands. Recursion counts once. */
	amount_t seen;
};

/* What passed through an edge: with the callee at frame 1, and further up. */
struct edge_cost {
	amount_t self, children;
};

struct measure {
	struct unit unit; /* its name; and if `one_rate`, what every count is worth */
	bool one_rate;
	bool has_stacks;
	uint64_t widest_bin;
	amount_t sum;
	count_t samples;
	/* By node and by edge. Use the functions below: these end at the last that has a cost. */
	VEC(struct cost) costs;
	VEC(struct edge_cost) edge_costs;
	/* With `labels`: self time for each pair of node and label. */
	struct pairs label_keys;
	VEC(amount_t) label_costs;
};

#define NODE_BATCH 64
#define MANY_NODES 2048 /* more than the nearer caches hold */

struct profile {
	struct sink sink;
	struct profile_options options;
	VEC(struct node) nodes;
	VEC(struct edge) edges;
	VEC(bool) is_arc;	      /* by edge: whether an arc joins them, and not only stacks */
	VEC(struct measure) measures; /* after profile_finish(), by name, and at least one */
	struct names modules, labels;
	struct names units;  /* every name that was met, left out or not */
	uint64_t clock_rate; /* the highest that a "#histogram" line gives, or 0 */
	bool has_records, has_arcs, has_blocks, has_functions, has_lines;

	struct table node_index, edge_index;
	struct pairs block_keys;
	VEC(count_t) block_runs, node_runs;
	VEC(struct str) node_functions;
	struct names original_names;
	VEC(struct str) changed_names;
	struct names judged; /* places, each with a function */
	VEC(bool) admitted;
	VEC(uint64_t) node_marks, edge_marks; /* the last record that counted each */
	uint64_t mark;
	uint32_t last_module, last_measure;
	VEC(const struct frame *) wanted;
	VEC(uint32_t) found;
	struct output scratch[NODE_BATCH], changed;
	struct arena arena;
};

void profile_init(struct profile *profile, const struct profile_options *options);
/* Call it after the last record. Fails if options.unit names none of the units. */
int profile_finish(struct profile *profile, struct error *err);
/* Free what only adding records needs. No node or record may be added afterwards. */
void profile_seal(struct profile *profile);
void profile_free(struct profile *profile);

/* The number of @frame's node, which is added if it is new. */
uint32_t profile_node(struct profile *profile, const struct frame *frame);
/* The same for @n frames, and quicker. Each is likely to be of the function @period before it. */
void profile_nodes(struct profile *profile, const struct frame *const *frames, size_t n,
		   size_t period, uint32_t *ids);
/* The number of the edge between two nodes, which is added if it is new. */
uint32_t profile_edge(struct profile *profile, uint32_t caller, uint32_t callee);

/* Empty for the main program. */
static inline struct str node_module(const struct profile *profile, const struct node *node)
{
	return profile->modules.keys.v[node->module];
}

/* How often its most-run block ran. */
static inline count_t node_runs(const struct profile *profile, const struct node *node)
{
	size_t id = (size_t)(node - profile->nodes.v);

	return id < profile->node_runs.n ? profile->node_runs.v[id] : 0;
}

/* Of a line or an address: the first in bytewise order of the functions in it. Otherwise empty. */
static inline struct str node_function(const struct profile *profile, const struct node *node)
{
	size_t id = (size_t)(node - profile->nodes.v);

	return id < profile->node_functions.n ? profile->node_functions.v[id] : (struct str){ 0 };
}

/* By name, then module: the order that breaks ties in every report. */
int node_cmp(const struct profile *profile, const struct node *a, const struct node *b);

static inline bool measure_has_bins(const struct measure *measure)
{
	return measure->widest_bin > 1;
}

static inline struct cost measure_cost(const struct measure *measure, size_t node)
{
	return node < measure->costs.n ? measure->costs.v[node] : (struct cost){ 0 };
}

static inline struct edge_cost measure_edge_cost(const struct measure *measure, size_t edge)
{
	return edge < measure->edge_costs.n ? measure->edge_costs.v[edge] : (struct edge_cost){ 0 };
}

#endif
