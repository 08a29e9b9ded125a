/* Stacks as a tree of paths from the root, with each path's samples in one profile or in two. */
#ifndef PROF_REPORT_FLAME_TREE_H
#define PROF_REPORT_FLAME_TREE_H
#include "analysis/buckets.h"
#include "analysis/match.h"
#include "stream/tally.h"

/* Frames further than this from the root become one. */
#define FLAME_DEPTH 1000

enum flame_kind {
	FLAME_CODE,
	FLAME_INLINED,
	FLAME_KERNEL,
	FLAME_OTHER, /* the root, a label, or code without a name */
	FLAME_KINDS,
};

struct flame_cost {
	amount_t total, self;
};

struct flame_path {
	struct flame_cost cost[SIDES];
	count_t samples; /* of the new profile's total */
	uint32_t parent; /* a smaller number, except at the root, which is path 0 */
	uint32_t name;	 /* in `names` */
	enum flame_kind kind;
};

struct flame_tree {
	struct sink sink;
	VEC(struct flame_path) paths;
	struct names names;
	struct str units[SIDES]; /* empty if there were no samples */
	bool estimated;
	bool compared; /* there is an old profile */

	enum side side;	       /* that is being read */
	struct sink adder;     /* takes samples that are ready for the tree */
	struct tally held;     /* calls, and samples without stacks */
	struct buckets holder; /* feeds `held`, and makes it smaller */
	bool has_stacks;       /* on this side, as are the units */
	struct names unit_names;
	struct profile groups; /* numbers the frames */
	VEC(uint32_t) group_names;
	struct pairs path_index;
	bool has_functions;
	struct arena arena;
};

/* With @compared, clones and inlined calls go by their function, so that two builds agree. */
void flame_tree_init(struct flame_tree *tree, const struct profile_options *options, bool compared);
void flame_tree_free(struct flame_tree *tree);

/*
 * Feed tree->sink the old profile, if there is one, and then the new. Call this after each. It
 * estimates stacks where there are only calls, and fails unless the samples have one unit.
 */
int flame_tree_finish(struct flame_tree *tree, struct error *err);

#endif
