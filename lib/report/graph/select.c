/* Which entries the options ask for. */
#include "report/figures.h"
#include "report/graph/layouts.h"

struct graph_walk {
	struct graph_view *view;
	bool *reached; /* by entry */
	VEC(uint32_t) queue;
};

static void start_at(struct graph_walk *walk, const bool *nodes)
{
	for (size_t node = 0; nodes && node < walk->view->profile->nodes.n; node++) {
		if (nodes[node])
			vec_add(&walk->queue, walk->view->entry_of[node]);
	}
}

/* A root has no caller but itself, or is in a cycle that nothing else calls. */
static void start_at_roots(struct graph_walk *walk)
{
	const struct graph_view *view = walk->view;
	const uint32_t *component_of = view->cycle_graph->component_of;
	bool *called = mem_zero(view->cycle_graph->components.n, sizeof(*called));

	vec_each(edge, &view->profile->edges)
		called[component_of[edge->callee]] |=
			component_of[edge->callee] != component_of[edge->caller];
	for (size_t node = 0; node < view->profile->nodes.n; node++) {
		if (!called[component_of[node]])
			vec_add(&walk->queue, view->entry_of[node]);
	}
	free(called);
}

/* Walk breadth first from the queue, and then restore it. Excluded functions stop the walk. */
static void walk_on(struct graph_walk *walk, enum graph_side side, size_t depth)
{
	const struct graph_view *view = walk->view;
	const uint32_t *first = view->sides[side].first;
	bool *visited = mem_zero(view->entries.n, sizeof(*visited));
	size_t starts = walk->queue.n;

	for (size_t at = 0, level = 0; at < walk->queue.n && level <= depth; level++) {
		for (size_t end = walk->queue.n; at < end; at++) {
			uint32_t entry = walk->queue.v[at];

			if (visited[entry] || !view->entries.v[entry].in_scope)
				continue;
			visited[entry] = walk->reached[entry] = true;
			for (uint32_t i = first[entry]; i < first[entry + 1]; i++)
				vec_add(&walk->queue, view->sides[side].links[i].other);
		}
	}
	walk->queue.n = starts;
	free(visited);
}

static void limit_reach(struct graph_view *view, const struct graph_options *options)
{
	struct graph_walk walk = { view, .reached = mem_zero(view->entries.n, sizeof(bool)) };

	start_at(&walk, options->focus);
	walk_on(&walk, CALLERS, options->depth);
	start_at(&walk, options->from);
	if (!options->focus && !options->from)
		start_at_roots(&walk);
	walk_on(&walk, CALLEES, options->depth);
	for (size_t i = 0; i < view->entries.n; i++)
		view->entries.v[i].in_scope = walk.reached[i];
	free(walk.reached);
	vec_free(&walk.queue);
}

/* A function's total time. A member of a cycle weighs at least as much as any arc into it. */
static amount_t weight_of(const struct graph_view *view, size_t entry, struct graph_arcs *arcs)
{
	amount_t total = call_graph_total(view->graph, view->measure, view->entries.v[entry].id);

	/* It has no callers here if the cycle is only in another unit's stacks. */
	if (!view->entries.v[entry].cycle || !graph_degree(view, CALLERS, entry))
		return total;
	graph_arcs(view, entry, CALLERS, arcs);

	const struct graph_arc *heaviest = graph_arc_at(arcs, 0);

	return MAX(total, heaviest->self + heaviest->children);
}

static void hide_light(struct graph_view *view, const struct graph_options *options)
{
	VEC(struct keyed) order = {};
	struct graph_arcs arcs = {};
	amount_t sum = view->measure->sum;

	for (size_t i = 0; i < view->entries.n; i++) {
		if (!view->entries.v[i].shown)
			continue;

		amount_t weight = options->by_self
					  ? measure_cost(view->measure, view->entries.v[i].id).self
					  : weight_of(view, i, &arcs);

		view->entries.v[i].shown = false;
		if (!sum || reaches_percent(weight, sum, options->min_percent))
			vec_add(&order, (struct keyed){ falling(weight), i });
	}
	sort_keyed(order.v, order.n);
	for (size_t i = 0; i < order.n && (!options->top || i < options->top); i++)
		view->entries.v[order.v[i].item].shown = true;
	graph_arcs_free(&arcs);
	vec_free(&order);
}

static bool has_run(const struct graph_view *view, size_t id)
{
	const struct node *node = &view->profile->nodes.v[id];

	return node->calls || node->made_calls || call_graph_total(view->graph, view->measure, id);
}

/* Whether to show functions that never ran. If nothing ran, the graph is static, so show all. */
static bool wants_zeros(const struct graph_view *view, const struct graph_options *options)
{
	if (options->zeros || options->layout == GRAPH_TSV)
		return true;
	for (size_t id = 0; id < view->profile->nodes.n; id++) {
		if (has_run(view, id))
			return false;
	}
	return true;
}

void graph_select(struct graph_view *view, const struct graph_options *options)
{
	const struct node *nodes = view->profile->nodes.v;
	bool zeros = wants_zeros(view, options);

	for (size_t id = 0; id < view->profile->nodes.n; id++)
		view->entries.v[view->entry_of[id]].in_scope = !nodes[id].excluded;
	if (options->focus || options->from || options->depth != SIZE_MAX)
		limit_reach(view, options);
	for (size_t id = 0; id < view->profile->nodes.n; id++) {
		struct graph_entry *entry = &view->entries.v[view->entry_of[id]];

		entry->shown = entry->in_scope && !nodes[id].hidden &&
			       ((zeros && !(options->zeros && nodes[id].is_uncounted)) ||
				has_run(view, id));
	}
	if (options->top || options->min_percent > 0)
		hide_light(view, options);
	vec_each(entry, &view->entries) {
		if (entry->cycle && entry->shown)
			view->entries.v[view->cycles.v[entry->cycle - 1]].shown = true;
	}
}
