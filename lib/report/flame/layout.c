#include "report/flame/layout.h"

#include "report/figures.h"
#include "report/row_order.h"

enum {
	DEFAULT_TOP = 20000,
};

static int by_text(const void *left, const void *right, void *names)
{
	const struct str *texts = names;

	return str_cmp(texts[*(const uint32_t *)left], texts[*(const uint32_t *)right]);
}

static struct name_order sort_names(const struct strings *names)
{
	struct name_order order = {};

	for (uint32_t id = 0; id < names->keys.n; id++)
		vec_add(&order.ids, id);
	qsort_r(order.ids.v, order.ids.n, sizeof(*order.ids.v), by_text, names->keys.v);
	vec_extend(&order.ranks, order.ids.n);
	for (uint32_t rank = 0; rank < order.ids.n; rank++)
		order.ranks.v[order.ids.v[rank]] = rank;
	return order;
}

static void name_order_free(struct name_order *order)
{
	vec_free(&order->ids);
	vec_free(&order->ranks);
}

static amount_t width_of(const struct flame_path *path)
{
	return path->cost[NEW].total;
}

/* Fill layout->steps. */
static void order_paths(struct flame_layout *layout, const struct flame_tree *tree,
			bool widest_first)
{
	const struct flame_path *paths = tree->paths.v;
	size_t n = tree->paths.n;
	struct keyed *sorted = mem_resize(nullptr, n, sizeof(*sorted));
	/* The root is nobody's callee, so 0 ends these lists. */
	uint32_t *last_callee = mem_zero(n, sizeof(*last_callee));
	uint32_t *previous_sibling = mem_zero(n, sizeof(*previous_sibling));
	VEC(struct flame_step) pending = {};
	const struct name_order *origins = &layout->origins;

	for (size_t id = 1; id < n; id++) {
		uint64_t rank = (uint64_t)layout->names.ranks.v[paths[id].name] * origins->ids.n +
				origins->ranks.v[paths[id].origin];

		sorted[id - 1] = (struct keyed){ rank * FLAME_KINDS + paths[id].kind, id };
	}
	sort_keyed(sorted, n - 1);
	if (widest_first) {
		for (size_t i = 0; i < n - 1; i++)
			sorted[i].key = falling(width_of(&paths[sorted[i].item]));
		sort_keyed(sorted, n - 1);
	}
	for (size_t i = 0; i < n - 1; i++) {
		uint32_t id = (uint32_t)sorted[i].item;

		previous_sibling[id] = last_callee[paths[id].parent];
		last_callee[paths[id].parent] = id;
	}
	vec_add(&pending, (struct flame_step){});
	while (pending.n) {
		struct flame_step step = pending.v[--pending.n];

		vec_add(&layout->steps, step);
		for (uint32_t id = last_callee[step.path]; id; id = previous_sibling[id])
			vec_add(&pending, (struct flame_step){ id, step.depth + 1 });
	}
	vec_free(&pending);
	free(previous_sibling);
	free(last_callee);
	free(sorted);
}

/* Make a box of every path that is wide enough. The others leave gaps. */
static void place_boxes(struct flame_layout *layout, const struct flame_tree *tree,
			double min_percent)
{
	VEC(amount_t) next_start = {}; /* by depth */

	for (uint32_t i = 0; i < layout->steps.n; i++) {
		struct flame_step step = layout->steps.v[i];
		const struct flame_path *path = &tree->paths.v[step.path];
		amount_t width = width_of(path);

		vec_extend(&next_start, (size_t)step.depth + 2);

		amount_t start = next_start.v[step.depth];

		next_start.v[step.depth] += width;
		next_start.v[step.depth + 1] = start;
		if (!i || (width && reaches_percent(width, width_of(tree->paths.v), min_percent)))
			vec_add(&layout->boxes, (struct flame_box){ start, path, i, step.depth });
	}
	vec_free(&next_start);
}

static int by_step(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	return COMPARE(a->step, b->step);
}

/* A box comes before its callees in this order too, so the widest N form a tree. */
static int by_width(const void *left, const void *right)
{
	const struct flame_box *a = left, *b = right;

	if (width_of(a->path) != width_of(b->path))
		return COMPARE(width_of(b->path), width_of(a->path));
	return a->depth != b->depth ? COMPARE(a->depth, b->depth) : by_step(a, b);
}

struct flame_layout flame_lay_out(const struct flame_tree *tree,
				  const struct flame_layout_options *options)
{
	struct flame_layout layout = { .names = sort_names(&tree->names),
				       .origins = sort_names(&tree->origins) };
	size_t most = options->top ? options->top : DEFAULT_TOP;

	order_paths(&layout, tree, options->widest_first);
	place_boxes(&layout, tree, options->min_percent);
	if (layout.boxes.n - 1 > most) {
		vec_sort(&layout.boxes, by_width);
		layout.boxes.n = most + 1;
		vec_sort(&layout.boxes, by_step);
	}
	vec_each(box, &layout.boxes)
		layout.rows = MAX(layout.rows, box->depth + 1);
	return layout;
}

void flame_layout_free(struct flame_layout *layout)
{
	name_order_free(&layout->names);
	name_order_free(&layout->origins);
	vec_free(&layout->steps);
	vec_free(&layout->boxes);
}
