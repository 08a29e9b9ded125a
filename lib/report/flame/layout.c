#include "report/flame/layout.h"

#include "report/figures.h"

static int by_parent_and_name(const void *left, const void *right, void *context)
{
	const struct flame_tree *tree = context;
	const struct flame_path *a = &tree->paths.v[*(const uint32_t *)left];
	const struct flame_path *b = &tree->paths.v[*(const uint32_t *)right];

	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	if (a->name != b->name)
		return str_cmp(tree->names.keys.v[a->name], tree->names.keys.v[b->name]);
	return COMPARE(a->kind, b->kind);
}

static amount_t width_of(const struct flame_path *path)
{
	return path->cost[NEW].total;
}

static bool is_wide(const struct flame_tree *tree, const struct flame_path *path,
		    double min_percent)
{
	return width_of(path) && percent_of(width_of(path), width_of(tree->paths.v)) >= min_percent;
}

/* Place every path that is wide enough. The others leave gaps, where they would have stood. */
static void place(struct flame_layout *layout, const struct flame_tree *tree, double min_percent)
{
	size_t *children_end = mem_zero(tree->paths.n, sizeof(*children_end));
	VEC(struct flame_box) pending = { 0 };
	VEC(uint32_t) children = { 0 };

	for (uint32_t id = 1; id < tree->paths.n; id++) {
		if (is_wide(tree, &tree->paths.v[tree->paths.v[id].parent], min_percent))
			vec_add(&children, id);
	}
	if (children.n)
		qsort_r(children.v, children.n, sizeof(*children.v), by_parent_and_name,
			(void *)tree);
	for (size_t i = 0; i < children.n; i++)
		children_end[tree->paths.v[children.v[i]].parent] = i + 1;
	vec_add(&pending, (struct flame_box){ .path = tree->paths.v });
	while (pending.n) {
		struct flame_box box = pending.v[--pending.n];
		size_t id = (size_t)(box.path - tree->paths.v);
		amount_t edge = box.start + width_of(box.path) - box.path->cost[NEW].self;

		vec_add(&layout->boxes, box);
		for (size_t i = children_end[id];
		     i-- && tree->paths.v[children.v[i]].parent == id;) {
			const struct flame_path *child = &tree->paths.v[children.v[i]];

			edge -= width_of(child);
			if (is_wide(tree, child, min_percent))
				vec_add(&pending, (struct flame_box){ edge, child, box.depth + 1 });
		}
	}
	vec_free(&children);
	vec_free(&pending);
	free(children_end);
}

static int by_place(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	return a->start != b->start ? COMPARE(a->start, b->start) : COMPARE(a->depth, b->depth);
}

/* A box comes before its children in this order too, so any first part of it is a tree. */
static int by_width(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	if (width_of(a->path) != width_of(b->path))
		return COMPARE(width_of(b->path), width_of(a->path));
	return a->depth != b->depth ? COMPARE(a->depth, b->depth) : by_place(a, b);
}

struct flame_layout flame_lay_out(const struct flame_tree *tree, double min_percent)
{
	struct flame_layout layout = { 0 };

	place(&layout, tree, min_percent);
	if (layout.boxes.n > FLAME_BOXES) {
		vec_sort(&layout.boxes, by_width);
		layout.boxes.n = FLAME_BOXES;
		vec_sort(&layout.boxes, by_place);
	}
	vec_each(box, &layout.boxes)
		layout.rows = MAX(layout.rows, box->depth + 1);
	return layout;
}
