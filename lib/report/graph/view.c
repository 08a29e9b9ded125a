#include "report/graph/view.h"

#include "report/columns.h"

struct edge_cost graph_edge_cost(const struct graph_view *view, uint32_t id)
{
	const struct edge *edge = &view->profile->edges.v[id];
	struct edge_cost measured = measure_edge_cost(view->measure, id);
	struct edge_cost share = call_graph_share(view->graph, edge);
	amount_t inlined = 0;

	if (view->inlined && share.self) {
		uint32_t callee = view->graph->component_of[edge->callee];

		inlined = part_of(share.self, view->inlined[callee],
				  view->graph->components.v[callee].self);
	}
	return (struct edge_cost){ measured.self + share.self - inlined,
				   measured.children + share.children + inlined };
}

/* The name of the node @order[@at], with its module if a neighbour by name has the same name. */
static struct str distinct_name(struct graph_view *view, const struct keyed *order, size_t at)
{
	const struct profile *profile = view->profile;
	const struct node *nodes = profile->nodes.v, *node = &nodes[order[at].item];
	struct str module = node_module(profile, node);

	if (profile->modules.keys.n == 1 || !module.len)
		return node->name;
	if (str_eq(node->name, UNKNOWN_FUNCTION) ||
	    (at && str_eq(node->name, nodes[order[at - 1].item].name)) ||
	    (at + 1 < profile->nodes.n && str_eq(node->name, nodes[order[at + 1].item].name)))
		return arena_printf(&view->arena, "%.*s (%.*s)", STR_FMT(node->name),
				    STR_FMT(str_basename(module)));
	return node->name;
}

/* The nodes by name, and then the cycles by the first name in each. */
static void list_entries(struct graph_view *view)
{
	size_t n = view->profile->nodes.n;
	struct keyed *order = nodes_by_name(view->profile);
	bool *listed = mem_zero(view->cycle_graph->components.n, sizeof(*listed));

	vec_reserve(&view->entries, n);
	for (size_t i = 0; i < n; i++)
		vec_add(&view->entries, (struct graph_entry){ .name = distinct_name(view, order, i),
							      .id = (uint32_t)order[i].item });
	for (size_t i = 0; view->cycle_graph->components.n < n && i < n; i++) {
		uint32_t component = view->cycle_graph->component_of[order[i].item];

		if (view->cycle_graph->components.v[component].size > 1 && !listed[component])
			vec_add(&view->entries,
				(struct graph_entry){ .id = component, .is_cycle = true });
		listed[component] = true;
	}
	free(listed);
	free(order);
}

static struct graph_figures cycle_figures(const struct graph_view *view, uint32_t id)
{
	const struct component *cycle = &view->cycle_graph->components.v[id];
	const uint32_t *members = view->cycle_graph->members + cycle->first;
	uint32_t of_arcs = view->graph->component_of[members[0]];
	amount_t inlined = 0;
	count_t calls = 0;

	for (uint32_t i = 0; i < cycle->size; i++)
		calls += view->profile->nodes.v[members[i]].calls;
	/* A cycle of arcs keeps its propagated time, unless inlined calls add members. */
	if (view->inlined && !view->measure->has_stacks &&
	    view->graph->components.v[of_arcs].size == cycle->size) {
		cycle = &view->graph->components.v[of_arcs];
		inlined = view->inlined[of_arcs];
	}
	return (struct graph_figures){ cycle->self - inlined, cycle->children + inlined,
				       cycle->calls, calls - cycle->calls };
}

struct graph_figures graph_figures(const struct graph_view *view, const struct graph_entry *entry)
{
	if (entry->is_cycle)
		return cycle_figures(view, entry->id);

	const struct node *node = &view->profile->nodes.v[entry->id];
	const struct component *component =
		&view->graph->components.v[view->graph->component_of[entry->id]];
	amount_t self = measure_cost(view->measure, entry->id).self;
	amount_t total = call_graph_total(view->graph, view->measure, entry->id);
	/* Where one name stands for several functions, their calls to each other are its own. */
	count_t calls = component->size == 1 ? component->calls : node->calls;

	return (struct graph_figures){ self, total - self, calls,
				       node->calls + node->recursive_calls - calls };
}

/* gprof's order: total time, cycles, names with no leading underscore, calls, and then name. */
static void rank_entries(struct graph_view *view, enum row_order by)
{
	size_t n = view->entries.n;
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));
	uint64_t *totals = mem_resize(nullptr, n, sizeof(*totals));
	struct graph_entry *listed = view->entries.v;

	for (size_t i = 0; i < n; i++) {
		struct graph_figures figures = graph_figures(view, &listed[i]);
		uint64_t rank = listed[i].is_cycle		       ? 0
				: str_starts(listed[i].name, STR("_")) ? 2
								       : 1;

		order[i] = (struct keyed){ rank << 62 | falling(figures.calls) >> 2, i };
		totals[i] = falling(figures.self + (by == ORDER_SELF ? 0 : figures.children));
	}
	sort_keyed(order, n);
	for (size_t i = 0; i < n; i++)
		order[i].key = totals[order[i].item];
	sort_keyed(order, n);
	view->entries.v = mem_resize(nullptr, view->entries.cap = n, sizeof(*listed));
	for (uint32_t i = 0; i < n; i++) {
		const struct graph_entry *entry = &listed[order[i].item];

		view->entries.v[i] = *entry;
		if (entry->is_cycle)
			vec_add(&view->cycles, i);
		else
			view->entry_of[entry->id] = view->by_name[order[i].item] = i;
	}
	free(listed);
	free(totals);
	free(order);
}

static void number_cycles(struct graph_view *view)
{
	for (uint32_t number = 1; number <= view->cycles.n; number++) {
		struct graph_entry *entry = &view->entries.v[view->cycles.v[number - 1]];
		const struct component *cycle = &view->cycle_graph->components.v[entry->id];
		const uint32_t *members = view->cycle_graph->members + cycle->first;

		entry->cycle = number;
		for (uint32_t i = 0; i < cycle->size; i++)
			view->entries.v[view->entry_of[members[i]]].cycle = number;
	}
}

/* An edge that only another measure's stacks have is no part of this graph. */
static bool is_present(const struct graph_view *view, size_t id)
{
	struct edge_cost cost = measure_edge_cost(view->measure, id);

	return view->profile->is_arc.v[id] || cost.self || cost.children;
}

static uint32_t entry_at(const struct graph_view *view, const struct edge *edge,
			 enum graph_side end)
{
	return view->entry_of[end == CALLERS ? edge->caller : edge->callee];
}

static void index_side(struct graph_view *view, enum graph_side side)
{
	const struct edge *edges = view->profile->edges.v;
	size_t n = view->profile->edges.n;
	struct graph_index *index = &view->sides[side];
	uint32_t *first = index->first = mem_zero(view->entries.n + 2, sizeof(*first));

	index->links = mem_resize(nullptr, n, sizeof(*index->links));
	for (uint32_t id = 0; id < n; id++)
		first[entry_at(view, &edges[id], !side) + 2] += is_present(view, id);
	for (size_t i = 2; i < view->entries.n + 2; i++)
		first[i] += first[i - 1];
	for (uint32_t id = 0; id < n; id++) {
		if (is_present(view, id))
			index->links[first[entry_at(view, &edges[id], !side) + 1]++] =
				(struct graph_link){ id, entry_at(view, &edges[id], side) };
	}
}

/*
 * Propagation counts inlined code as the self time of the function that holds it. The report shows
 * it as a callee, so that part of each share moves from the "self" column to "children".
 */
static void find_inlined(struct graph_view *view)
{
	const struct measure *measure = view->measure;

	if (!measure->inlined.n || is_by_place(view->profile->options.by))
		return;
	view->inlined = mem_zero(view->graph->components.n, sizeof(*view->inlined));
	for (size_t node = 0; node < measure->inlined.n; node++)
		view->inlined[view->graph->component_of[node]] += measure->inlined.v[node];
}

/* A stack leaves a cycle once at most, so the edges out of it add up to the time below it. */
static void measure_cycles(struct graph_view *view)
{
	const struct measure *measure = view->measure;
	const uint32_t *component_of = view->all_edges.component_of;
	struct component *components = view->all_edges.components.v;

	for (size_t node = 0; node < measure->costs.n; node++)
		components[component_of[node]].self += measure->costs.v[node].self;
	for (uint32_t id = 0; id < view->profile->edges.n; id++) {
		const struct edge *edge = &view->profile->edges.v[id];
		struct edge_cost cost = graph_edge_cost(view, id);

		if (component_of[edge->caller] != component_of[edge->callee])
			components[component_of[edge->caller]].children +=
				cost.self + cost.children;
	}
}

void graph_view_init(struct graph_view *view, const struct call_graph *graph,
		     const struct measure *measure, enum row_order order)
{
	size_t n = graph->profile->nodes.n;

	*view = (struct graph_view){
		.profile = graph->profile,
		.graph = graph,
		.cycle_graph = graph,
		.measure = measure,
		.entry_of = mem_resize(nullptr, n, sizeof(*view->entry_of)),
		.by_name = mem_resize(nullptr, n, sizeof(*view->by_name)),
	};
	find_inlined(view);
	if (measure->has_stacks || measure->edge_costs.n) {
		call_graph_init_all_edges(&view->all_edges, view->profile);
		view->cycle_graph = &view->all_edges;
		measure_cycles(view);
	}
	list_entries(view);
	rank_entries(view, order);
	number_cycles(view);
	index_side(view, CALLERS);
	index_side(view, CALLEES);
}

void graph_view_free(struct graph_view *view)
{
	for (size_t side = 0; side < ARRAY_SIZE(view->sides); side++) {
		free(view->sides[side].first);
		free(view->sides[side].links);
	}
	vec_free(&view->entries);
	vec_free(&view->cycles);
	free(view->entry_of);
	free(view->by_name);
	free(view->inlined);
	call_graph_free(&view->all_edges);
	arena_free(&view->arena);
}

/* In less, a member has no room for both its name and its cycle. */
#define WIDTH_FOR_CYCLE 27

void graph_cite(const struct graph_view *view, const struct graph_entry *entry, size_t width,
		struct output *out)
{
	char suffix[3 * NUMBER_MAX], *to = suffix;

	if (entry->is_cycle || (entry->cycle && width >= WIDTH_FOR_CYCLE)) {
		to = put_str(to, entry->is_cycle ? STR("<cycle ") : STR(" <cycle "));
		to = put_decimal(to, entry->cycle);
		to = put_str(to, entry->is_cycle ? STR(" as a whole>") : STR(">"));
	}
	to = put_str(to, entry->shown ? STR(" [") : STR(" ("));
	to = put_decimal(to, (size_t)(entry - view->entries.v) + 1);
	*to++ = entry->shown ? ']' : ')';
	print_function_name(out, entry->name, columns_left(width, (size_t)(to - suffix)));
	output_str(out, str_between(suffix, to));
}
