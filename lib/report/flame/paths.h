/* Stacks as a tree of paths from the root, with each path's samples in one profile or in two. */
#ifndef PROF_REPORT_FLAME_PATHS_H
#define PROF_REPORT_FLAME_PATHS_H
#include "analysis/match.h"
#include "sink/unit_filter.h"

/* Frames further than this from the root are merged into "[deeper frames]". */
#define FLAME_DEPTH 1000

enum flame_kind {
	FLAME_CODE,
	FLAME_INLINED,
	FLAME_KERNEL,
	FLAME_OTHER, /* the root, a label, "[truncated]", or code without a name */
	FLAME_KINDS,
};

struct flame_cost {
	amount_t total, self;
};

/* A frame of the graph: a name, and through `parent` the callers that led to it. */
struct flame_path {
	struct flame_cost cost[SIDES];
	count_t samples; /* of the new profile, with those of its callees */
	uint32_t parent; /* a smaller number, except at the root, which is path 0 */
	uint32_t name;	 /* in `names` */
	uint32_t origin; /* in `origins`; it tells apart functions or files of one name */
	enum flame_kind kind;
};

/* What is needed while one profile is read. A sample goes through the sinks in this order. */
struct flame_input {
	struct unit_filter unit_filter;
	struct sink cpu_time;
	struct sink router; /* sends stacks to the tree, and the rest to the coarsener */
	struct coarsener coarsener;
	struct tally stackless; /* samples and calls, from which stacks can be estimated */
};

struct flame_tree {
	struct sink sink;
	VEC(struct flame_path) paths;
	struct strings names;
	struct strings origins; /* the paths of modules and source files */
	/* By name, after flame_tree_finish(): a function's whole name. Other names have none. */
	VEC(struct str) functions;
	struct str units[SIDES]; /* empty if there were no samples */
	amount_t left_out;	 /* of the new profile, by --only and --exclude */
	bool estimated;		 /* some stacks come from call counts */
	bool compared;		 /* there is an old profile */
	bool samples_known;	 /* see unit_has_sample_count() */
	/* In a comparison: a program in the new profile, and whether it has others. */
	struct str program;
	bool has_several_programs;

	struct profile_options options;
	enum side side; /* the profile that is being read */
	struct flame_input input;
	bool has_root_label; /* some sample has the label of --by label=KEY */
	struct sink adder;   /* adds samples to the tree */
	struct whole_names whole_names;
	struct strings unfolded;    /* functions as the stream has them, if names are folded */
	VEC(uint32_t) folded_names; /* by number in `unfolded`: the number in `names` */
	struct pairs path_index;
	uint32_t last_origin;
	bool has_functions;
	bool shows_inlining[SIDES]; /* the profile has lines or inlined frames */
	struct output scratch[2];
	struct arena arena;
};

/* What tells a path from all others: its parent, origin, name and kind. */
static inline struct pair flame_path_key(const struct flame_path *path)
{
	return (struct pair){ (uint64_t)path->origin << 32 | path->parent,
			      (uint64_t)path->name * FLAME_KINDS + path->kind };
}

/* The number of the path that has the key of @path, which is added if there is none. */
static inline uint32_t flame_path_add(struct flame_tree *tree, const struct flame_path *path)
{
	struct pair key = flame_path_key(path);
	uint32_t id = pairs_add(&tree->path_index, key.a, key.b);

	if (id == tree->paths.n)
		vec_add(&tree->paths, *path);
	return id;
}

static inline struct str flame_whole_name(const struct flame_tree *tree, uint32_t id)
{
	return tree->functions.v[id].len ? tree->functions.v[id] : tree->names.keys.v[id];
}

#endif
