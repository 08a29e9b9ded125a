/* The order of a flame graph's paths, and which of them are drawn where. */
#ifndef PROF_REPORT_FLAME_LAYOUT_H
#define PROF_REPORT_FLAME_LAYOUT_H
#include "report/flame/tree.h"

/* The most frames that are drawn, unless the user asks for another number. */
#define FLAME_BOXES 20000

/* A path in the order of drawing: each comes before its callees, and those go by name. */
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
	struct name_order names;
	VEC(struct flame_step) steps; /* all paths */
	VEC(struct flame_box) boxes;  /* in the same order */
	uint32_t rows;
};

/* Draw the root of the finished @tree, and the @most widest paths that have @min_percent. */
struct flame_layout flame_lay_out(const struct flame_tree *tree, double min_percent, size_t most);
void flame_layout_free(struct flame_layout *layout);

#endif
