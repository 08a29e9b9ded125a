/* The order of a flame graph's paths, and which of them are drawn where. */
#ifndef PROF_REPORT_FLAME_LAYOUT_H
#define PROF_REPORT_FLAME_LAYOUT_H
#include "report/flame/tree.h"

struct flame_layout_options {
	double min_percent; /* narrower frames are left out */
	size_t top;	    /* how many frames to draw, the widest; 0 for the default */
	bool widest_first;  /* callees go by their total time, not by name */
};

/* A path in the order of drawing, in which each comes before its callees. */
struct flame_step {
	uint32_t path;
	uint32_t depth;
};

/* A path that is drawn. */
struct flame_box {
	amount_t start; /* how much of the new profile lies to its left */
	const struct flame_path *path;
	uint32_t step; /* its position in `steps` */
	uint32_t depth;
};

/* The texts of a table in bytewise order. */
struct name_order {
	VEC(uint32_t) ids;
	VEC(uint32_t) ranks; /* by number: the position in `ids` */
};

struct flame_layout {
	struct name_order names, origins;
	VEC(struct flame_step) steps; /* all paths */
	VEC(struct flame_box) boxes;  /* in the same order */
	uint32_t rows;
};

/* @tree must be finished. Its root is always drawn. */
struct flame_layout flame_lay_out(const struct flame_tree *tree,
				  const struct flame_layout_options *options);
void flame_layout_free(struct flame_layout *layout);

#endif
