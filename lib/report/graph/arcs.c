/* The arcs of one entry, with their times and in order. */
#include "report/graph/view.h"

enum {
	PREFETCH_DISTANCE = 8, /* in links */
};

static void sort_arcs(struct graph_arcs *arcs, size_t entry)
{
	const struct graph_arc *list = arcs->list.v;
	size_t n = arcs->list.n;

	vec_reserve(&arcs->order, n);
	arcs->order.n = n;

	struct keyed *order = arcs->order.v;

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ list[i].other, i };
	if (n < 2)
		return;
	sort_keyed(order, n);
	for (size_t i = 0; i < n; i++)
		order[i].key = falling(list[order[i].item].calls);
	sort_keyed(order, n);
	for (size_t i = 0; i < n; i++) {
		const struct graph_arc *arc = &list[order[i].item];

		order[i].key = arc->inner ? UINT64_MAX - (arc->other != entry)
					  : falling(arc->self + arc->children);
	}
	sort_keyed(order, n);
}

/*
 * Entries are printed by falling time, so their edges lie all over memory. Fetching those of the
 * coming links early saves a quarter of the time on a graph of 50,000 functions.
 */
ALWAYS_INLINE void prefetch_links(const struct graph_view *view, const struct graph_index *index,
				  uint32_t at)
{
	const struct call_graph *graph = view->graph;
	const struct edge *edges = view->profile->edges.v;

	if (at + 2 * PREFETCH_DISTANCE >= index->first[view->entries.n])
		return;

	struct graph_link near = index->links[at + PREFETCH_DISTANCE];
	struct graph_link far = index->links[at + 2 * PREFETCH_DISTANCE];
	const struct component *callee =
		&graph->components.v[graph->component_of[edges[near.edge].callee]];

	prefetch(&edges[far.edge]);
	prefetch(&edges[far.edge].caller);
	prefetch(&view->entries.v[far.other]);
	prefetch(view->entries.v[near.other].name.p);
	prefetch(&callee->calls);
	prefetch(&callee->children);
}

void graph_arcs(const struct graph_view *view, size_t entry, enum graph_side side,
		struct graph_arcs *arcs)
{
	const struct graph_index *index = &view->sides[side];
	const uint32_t *component_of = view->graph->component_of;
	bool in_cycle = view->entries.v[entry].cycle;

	arcs->list.n = 0;
	for (uint32_t at = index->first[entry]; at < index->first[entry + 1]; at++) {
		prefetch_links(view, index, at);

		uint32_t id = index->links[at].edge, other = index->links[at].other;
		const struct edge *edge = &view->profile->edges.v[id];
		struct edge_cost cost = graph_edge_cost(view, id);
		bool inner =
			other == entry ||
			(in_cycle && component_of[edge->caller] == component_of[edge->callee] &&
			 !(view->measure->has_stacks && (cost.self || cost.children)));

		vec_add(&arcs->list,
			(struct graph_arc){
				cost.self, cost.children, edge->calls,
				view->graph->components.v[component_of[edge->callee]].calls, other,
				inner });
	}
	sort_arcs(arcs, entry);
}

void graph_members(const struct graph_view *view, size_t entry, struct graph_arcs *arcs)
{
	const struct component *cycle = &view->cycle_graph->components.v[view->entries.v[entry].id];

	arcs->list.n = 0;
	for (uint32_t i = 0; i < cycle->size; i++) {
		uint32_t member = view->entry_of[view->cycle_graph->members[cycle->first + i]];
		struct graph_figures figures = graph_figures(view, &view->entries.v[member]);

		vec_add(&arcs->list,
			(struct graph_arc){ figures.self, figures.children,
					    figures.calls + figures.own_calls, 0, member, false });
	}
	sort_arcs(arcs, entry);
}

void graph_arcs_free(struct graph_arcs *arcs)
{
	vec_free(&arcs->list);
	vec_free(&arcs->order);
}
