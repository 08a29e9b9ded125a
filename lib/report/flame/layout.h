/* Which paths of a flame graph are drawn, and where. */
#ifndef PROF_REPORT_FLAME_LAYOUT_H
#define PROF_REPORT_FLAME_LAYOUT_H
#include "report/flame/tree.h"

/* Only this many are drawn, the widest. */
#define FLAME_BOXES 20000

struct flame_box {
	amount_t start; /* how much of the new profile lies to its left */
	const struct flame_path *path;
	uint32_t depth;
};

struct flame_layout {
	VEC(struct flame_box) boxes; /* each before its children, and those by name */
	uint32_t rows;
};

/* Place the paths of the finished @tree that have at least @min_percent. Free `boxes`. */
struct flame_layout flame_lay_out(const struct flame_tree *tree, double min_percent);

#endif
