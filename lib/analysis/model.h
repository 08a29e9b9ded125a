/*
 * The tables of a profile, which analysis/profile.h fills and the reports read.
 *
 * A node is one group of frames, such as a function. An edge joins a caller's node to a callee's.
 * A measure holds the samples of one unit, such as seconds or cycles. Nodes and edges are numbered
 * in the order of the input, so a report must sort them.
 */
#ifndef PROF_ANALYSIS_MODEL_H
#define PROF_ANALYSIS_MODEL_H
#include "analysis/arc_filter.h"
#include "analysis/measure.h"
#include "analysis/module_ids.h"
#include "analysis/naming.h"
#include "analysis/selection.h"
#include "sink/unit_filter.h"

#define FILE_LABEL STR("file")

/* What each node's time is also broken down by. */
enum breakdown {
	NO_BREAKDOWN,
	BREAKDOWN_BY_FUNCTION,
	BREAKDOWN_BY_LABEL,
	BREAKDOWN_TOTALS_BY_LABEL, /* the others are of self time */
};

/* A report that needs less of the arcs saves time by saying so. */
enum arc_use {
	USE_EDGES,
	USE_CALLS,  /* count the callee's calls, but make no edge; only for lines and addresses */
	USE_LABELS, /* note only their labels */
};

struct profile_options {
	enum grouping by;
	enum breakdown breakdown;
	struct str by_key, breakdown_key; /* the labels that those two go by */
	const char *unit;		  /* leave out the samples of other units; null keeps all */
	struct arc_filter *dropped;	  /* may be null */
	/*
	 * May be null. It hides nodes, and changes no figure of the others. Functions can share a
	 * line, an address or a label, so there the rejected part goes to a hidden twin of the
	 * node. Samples whose labels it rejects count only in the sum of their measure.
	 */
	struct selection *selection;
	bool join_builds; /* paths that have one build id are one module */
	bool fold_templates;
	bool strip_clones; /* name functions by name_identity(), for comparing builds */
	const struct strings *namesakes; /* with that, these lose their files too; may be null */
	bool full_names;		 /* profile_finish() gives the nodes their whole names */
	bool keep_whole_names; /* for the caller's use; the options above need not set it */
	bool keep_files;       /* remember each node's source files, for profile_match() */
	bool stack_edges;      /* make edges of stacks and inlined calls too, and measure them */
	enum arc_use arcs;
};

static inline bool has_hidden_twins(enum grouping by)
{
	return is_by_place(by) || by == BY_LABEL;
}

struct node {
	count_t calls;		 /* from other functions */
	count_t recursive_calls; /* from itself */
	struct str name;	 /* as reports print it; node_place() has the parts */
	uint32_t module;
	bool made_calls;
	bool is_uncounted; /* it may have run, though it has no samples or calls */
	bool hidden;	   /* no report shows it */
	bool excluded;	   /* it is hidden, and a walk through the graph stops at it */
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

/* About as many nodes as stay in the processor's cache. Only larger profiles prefetch. */
#define CACHED_NODES 2048

struct profile {
	struct sink sink;
	struct profile_options options;
	VEC(struct node) nodes;
	VEC(struct node_place) places; /* by node; empty for BY_FUNCTION and BY_LABEL */
	VEC(struct edge) edges;
	VEC(bool) is_arc;	      /* by edge: an arc joins the nodes, and not only a stack */
	VEC(struct measure) measures; /* after profile_finish(), at least one, in order of name */
	struct strings modules, files;
	struct strings parts; /* the labels or functions of the breakdown */
	/* For a breakdown of totals: pairs of an edge and a label, and the calls of each. */
	struct pairs part_arcs;
	VEC(count_t) part_calls;
	struct pairs node_files; /* with `keep_files`: pairs of a node and a file */
	struct whole_names whole_names;
	struct strings default_units;
	uint64_t clock_rate; /* the highest that a histogram gives, or 0 */
	bool has_records, has_arcs, has_calls, has_blocks, has_functions, has_lines;
	bool has_histogram;
	bool has_static;   /* arcs or blocks of count 0, as prof-calls finds them in the code */
	bool has_ticks;	   /* samples that tell only their module */
	bool is_from_libc; /* a C library wrote it, for a program that was linked with -pg */

	/* The rest is used while records are added. */
	struct unit_filter units;
	struct sink adder; /* stands behind `units` */
	struct module_ids module_ids;
	struct table node_index;
	struct edge_index edge_index;
	struct pairs block_keys; /* node and address */
	VEC(count_t) block_runs, node_runs;
	struct strings original_names;
	VEC(struct str) changed_names; /* by original name */
	struct strings other_keys;     /* of the records that lack a wanted label */
	bool has_by_label, has_selected_records;
	VEC(uint32_t) stack;		   /* the nodes of the last sample, outermost first */
	const struct record *stack_record; /* that sample, while its batch lasts */
	uint32_t last_caller;
	/* Samples with several frames are numbered, to credit a node or an edge once for each. */
	uint64_t sample_number;
	VEC(uint64_t) node_credited, edge_credited;
	uint32_t last_measure, last_part;
	struct output name, scratch;
	struct arena arena;
};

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

/* Whether having no samples or calls shows that it never ran. Stubs and "(*)" are never counted. */
static inline bool node_can_be_unused(const struct node *node)
{
	return !node->is_uncounted && !str_ends(node->name, STR("@plt")) &&
	       !str_eq(node->name, STR("(*)"));
}

static inline struct node_place node_place(const struct profile *profile, const struct node *node)
{
	return profile->places.n ? profile->places.v[node - profile->nodes.v]
				 : (struct node_place){};
}

static inline struct str node_function(const struct profile *profile, const struct node *node)
{
	return node_place(profile, node).function;
}

static inline struct str node_file(const struct profile *profile, const struct node *node)
{
	return profile->files.keys.v[node_place(profile, node).file];
}

#endif
