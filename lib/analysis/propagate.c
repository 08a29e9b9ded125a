#include "analysis/propagate.h"

static void index_edges(struct call_graph *graph, bool all_edges)
{
	const struct profile *profile = graph->profile;
	uint32_t *first = graph->first_edge = mem_zero(profile->nodes.n + 2, sizeof(*first));

	graph->edges = mem_resize(nullptr, profile->edges.n, sizeof(*graph->edges));
	graph->callees = mem_resize(nullptr, profile->edges.n, sizeof(*graph->callees));
	vec_each(edge, &profile->edges)
		first[edge->caller + 2] += profile->is_arc.v[edge - profile->edges.v] || all_edges;
	for (size_t i = 2; i < profile->nodes.n + 2; i++)
		first[i] += first[i - 1];
	vec_each(edge, &profile->edges) {
		if (profile->is_arc.v[edge - profile->edges.v] || all_edges) {
			graph->callees[first[edge->caller + 1]] = edge->callee;
			graph->edges[first[edge->caller + 1]++] =
				(uint32_t)(edge - profile->edges.v);
		}
	}
}

/* Tarjan's algorithm for strongly connected components. It does not recurse, so any depth works. */
struct tarjan {
	struct call_graph *graph;
	uint32_t *visited; /* by node: its place in the order of visits, from 1 */
	VEC(struct visit {
		uint32_t node;
		uint32_t next_edge;
		uint32_t lowest; /* the earliest visit to an open node that it can reach */
	})
	path;
	VEC(uint32_t) open; /* nodes that were visited and have no component yet */
	uint32_t visits, placed;
};

static void enter(struct tarjan *search, uint32_t node)
{
	search->visited[node] = ++search->visits;
	search->graph->component_of[node] = NO_ID;
	vec_add(&search->path,
		(struct visit){ node, search->graph->first_edge[node], search->visits });
	vec_add(&search->open, node);
}

static void leave(struct tarjan *search)
{
	struct call_graph *graph = search->graph;
	struct visit step = search->path.v[--search->path.n];

	if (step.lowest < search->visited[step.node]) {
		vec_last(&search->path)->lowest = MIN(vec_last(&search->path)->lowest, step.lowest);
		return;
	}

	uint32_t first = search->placed, member;

	do {
		member = search->open.v[--search->open.n];
		graph->component_of[member] = (uint32_t)graph->components.n;
		graph->members[search->placed++] = member;
	} while (member != step.node);
	vec_add(&graph->components,
		(struct component){ .first = first, .size = search->placed - first });
}

static void search_from(struct tarjan *search, uint32_t root)
{
	const struct call_graph *graph = search->graph;

	for (enter(search, root); search->path.n;) {
		struct visit *step = vec_last(&search->path);

		if (step->next_edge == graph->first_edge[step->node + 1]) {
			leave(search);
			continue;
		}

		uint32_t callee = graph->callees[step->next_edge++];

		if (!search->visited[callee])
			enter(search, callee);
		else if (graph->component_of[callee] == NO_ID)
			step->lowest = MIN(step->lowest, search->visited[callee]);
	}
}

static void find_components(struct call_graph *graph, const struct profile *profile, bool all_edges)
{
	size_t n = profile->nodes.n;
	struct tarjan search = { .graph = graph, .visited = mem_zero(n, sizeof(uint32_t)) };

	*graph = (struct call_graph){
		.profile = profile,
		.component_of = mem_zero(n, sizeof(*graph->component_of)),
		.members = mem_zero(n, sizeof(*graph->members)),
		.children = mem_zero(n, sizeof(*graph->children)),
	};
	index_edges(graph, all_edges);
	vec_reserve(&graph->components, n);
	for (uint32_t node = 0; node < n; node++) {
		if (!search.visited[node])
			search_from(&search, node);
	}
	vec_each(edge, &profile->edges) {
		uint32_t callee = graph->component_of[edge->callee];

		if (callee != graph->component_of[edge->caller])
			graph->components.v[callee].calls += edge->calls;
	}
	free(search.visited);
	vec_free(&search.path);
	vec_free(&search.open);
}

void call_graph_init(struct call_graph *graph, const struct profile *profile)
{
	find_components(graph, profile, false);
}

void call_graph_init_all_edges(struct call_graph *graph, const struct profile *profile)
{
	find_components(graph, profile, true);
}

void call_graph_free(struct call_graph *graph)
{
	free(graph->first_edge);
	free(graph->edges);
	free(graph->callees);
	free(graph->component_of);
	free(graph->members);
	free(graph->children);
	free(graph->weighted_calls);
	vec_free(&graph->components);
}

static count_t weighted_calls(const struct call_graph *graph, const struct edge *edge)
{
	return (count_t)(to_double(edge->calls) * graph->weights[edge->caller]);
}

void call_graph_weigh(struct call_graph *graph, const double *weights)
{
	graph->weights = weights;
	graph->weighted_calls = mem_zero(graph->components.n, sizeof(*graph->weighted_calls));
	vec_each(edge, &graph->profile->edges) {
		uint32_t callee = graph->component_of[edge->callee];

		if (callee != graph->component_of[edge->caller])
			graph->weighted_calls[callee] += weighted_calls(graph, edge);
	}
}

struct edge_cost call_graph_share(const struct call_graph *graph, const struct edge *edge)
{
	uint32_t id = graph->component_of[edge->callee];
	const struct component *callee = &graph->components.v[id];
	count_t calls = graph->weights ? weighted_calls(graph, edge) : edge->calls;
	count_t all = graph->weights ? graph->weighted_calls[id] : callee->calls;

	if (id == graph->component_of[edge->caller] || !calls)
		return (struct edge_cost){};
	return (struct edge_cost){ part_of(callee->self, calls, all),
				   part_of(callee->children, calls, all) };
}

const char *call_graph_totals_are(const struct call_graph *graph, const struct measure *measure)
{
	if (measure->has_stacks)
		return graph->has_estimates ? "partly estimated" : "measured";
	return graph->profile->has_calls && !is_by_place(graph->profile->options.by) ? "estimated"
										     : nullptr;
}

/* What @node gets from its callees, whose times are known already. */
static amount_t callees_time(const struct call_graph *graph, uint32_t node)
{
	amount_t sum = 0;

	for (uint32_t e = graph->first_edge[node]; e < graph->first_edge[node + 1]; e++) {
		struct edge_cost share =
			call_graph_share(graph, &graph->profile->edges.v[graph->edges[e]]);

		sum += share.self + share.children;
	}
	return sum;
}

/* Nodes are visited out of the order of memory. Fetch what those after members[@at] need. */
ALWAYS_INLINE void prefetch_member(const struct call_graph *graph, const struct measure *measure,
				   size_t at)
{
	const size_t ahead = 6;

	if (graph->profile->nodes.n < CACHED_NODES || at + 3 * ahead >= graph->profile->nodes.n)
		return;

	uint32_t far = graph->first_edge[graph->members[at + 2 * ahead]];
	uint32_t node = graph->members[at + ahead];

	prefetch(&graph->first_edge[graph->members[at + 3 * ahead]]);
	prefetch(&graph->edges[far]);
	prefetch(&graph->callees[far]);
	if (node < measure->costs.n)
		prefetch(&measure->costs.v[node].stackless);
	for (uint32_t e = graph->first_edge[node]; e < graph->first_edge[node + 1]; e++) {
		prefetch(&graph->profile->edges.v[graph->edges[e]]);
		prefetch(&graph->components.v[graph->component_of[graph->callees[e]]].self);
	}
}

void call_graph_propagate(struct call_graph *graph, const struct measure *measure)
{
	bool estimate = !is_by_place(graph->profile->options.by);

	graph->has_estimates = false;
	vec_each(component, &graph->components) {
		const uint32_t *members = graph->members + component->first;

		component->self = component->children = 0;
		for (uint32_t i = 0; estimate && i < component->size; i++) {
			prefetch_member(graph, measure, component->first + i);
			graph->children[members[i]] = callees_time(graph, members[i]);
			component->children += graph->children[members[i]];
			component->self += measure_cost(measure, members[i]).stackless;
		}
		graph->has_estimates |= component->children > 0;
	}
}
