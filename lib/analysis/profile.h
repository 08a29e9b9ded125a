/*
 * Records added up by function, line, file, module or address. The reports are made from this.
 *
 * A node is one such group of frames. An edge joins a caller's node to a callee's. A measure holds
 * the samples of one unit, such as seconds or cycles. Nodes and edges are numbered in the order of
 * the input, so a report must sort them.
 */
#ifndef PROF_ANALYSIS_PROFILE_H
#define PROF_ANALYSIS_PROFILE_H
#include "analysis/arc_filter.h"
#include "analysis/measure.h"
#include "analysis/naming.h"
#include "sink/unit_filter.h"

/* What each node's self time is also broken down by. */
enum breakdown {
	NO_BREAKDOWN,
	BREAKDOWN_BY_LABEL,
	BREAKDOWN_BY_FUNCTION,
};

struct profile_options {
	enum grouping by;
	const char *unit;		  /* leave out the samples of other units; NULL keeps all */
	const struct arc_filter *dropped; /* may be NULL */
	/* Several functions may share a line. Frames that this rejects get a hidden node. */
	const struct name_filter *filter;
	enum breakdown breakdown;
	bool fold_templates;
	bool strip_clones;
	bool stack_edges;  /* make edges of stacks and inlined calls too, and measure them */
	bool callees_only; /* count an arc's calls but make no edge; only for lines and addresses */
};

struct node {
	count_t calls;		 /* from other functions */
	count_t recursive_calls; /* from itself */
	struct str name;	 /* as reports print it; node_place() has the parts */
	uint32_t module;
	bool made_calls;
	bool hidden; /* the options' filter rejects it */
};

/* The parts of a node that is not a function. What its grouping does not keep is empty or 0. */
struct node_place {
	struct str function; /* of a line or an address: the first of its functions, bytewise */
	uint64_t address;
	uint32_t file; /* a number in profile.files */
	uint32_t line;
	bool has_address;
	bool several_functions;
};

struct edge {
	count_t calls; /* 0 for a call that was only found in the code, or only seen in stacks */
	uint32_t caller, callee;
};

struct node_edges {
	uint32_t first_out, newest_in; /* edge numbers plus one; 0 for none */
	bool hashed;		       /* its outgoing edges are in the index's table */
};

/* Finds the edge between two nodes. See edges.c. */
struct edge_index {
	VEC(struct node_edges) nodes;
	struct table table;
};

struct profile {
	struct sink sink;
	struct profile_options options;
	VEC(struct node) nodes;
	VEC(struct node_place) places; /* by node; empty for BY_FUNCTION */
	VEC(struct edge) edges;
	VEC(bool) is_arc;	      /* by edge: an arc joins the nodes, and not only a stack */
	VEC(struct measure) measures; /* after profile_finish(), at least one, in order of name */
	struct names modules, files;
	struct names parts; /* the labels or functions of the breakdown */
	struct names default_units;
	uint64_t clock_rate; /* the highest that a histogram gives, or 0 */
	bool has_records, has_arcs, has_calls, has_blocks, has_functions, has_lines;

	/* The rest is used while records are added. */
	struct unit_filter units;
	struct sink adder; /* stands behind `units` */
	struct table node_index;
	struct edge_index edge_index;
	struct pairs block_keys; /* node and address */
	VEC(count_t) block_runs, node_runs;
	struct names original_names;
	VEC(struct str) changed_names; /* by original name */
	struct names judged;	       /* pairs of place and function that the filter has seen */
	VEC(bool) admitted;	       /* by such a pair */
	VEC(uint32_t) stack;	       /* the nodes of the last sample, outermost first */
	uint32_t last_caller;
	/* Samples with several frames are numbered, to credit a node or an edge once for each. */
	uint64_t sample_number;
	VEC(uint64_t) node_credited, edge_credited;
	uint32_t last_module, last_measure;
	struct output name, scratch;
	struct arena arena;
};

/* @profile must not move afterwards. */
void profile_init(struct profile *profile, const struct profile_options *options);
/* Call it after the last record. Fails if options.unit names none of the units. */
int profile_finish(struct profile *profile, struct error *err);
/* The measure in the profile's default unit, or else the first. */
const struct measure *profile_default_measure(const struct profile *profile);
/* Free the indexes, to make room for a report. No node or record may be added afterwards. */
void profile_seal(struct profile *profile);
void profile_free(struct profile *profile);

/* The number of @frame's node, which is added if it is new. */
uint32_t profile_node(struct profile *profile, const struct frame *frame);
/* Arcs come by caller, so their callees lie all over memory. Start to fetch those of a batch. */
void profile_prefetch_callees(struct profile *profile, const struct record *records, size_t n);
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

static inline struct node_place node_place(const struct profile *profile, const struct node *node)
{
	return profile->places.n ? profile->places.v[node - profile->nodes.v]
				 : (struct node_place){ 0 };
}

static inline struct str node_function(const struct profile *profile, const struct node *node)
{
	return node_place(profile, node).function;
}

static inline struct str node_file(const struct profile *profile, const struct node *node)
{
	return profile->files.keys.v[node_place(profile, node).file];
}

/* By name, then module: the order that breaks ties in every report. */
int node_cmp(const struct profile *profile, const struct node *a, const struct node *b);

#endif
