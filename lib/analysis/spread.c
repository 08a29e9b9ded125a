#include "analysis/spread.h"

#include "base/sort.h"

/* The totals of one label at a time. */
struct label_totals {
	const struct call_graph *graph;
	amount_t *of_node;
	VEC(uint32_t) nodes; /* those with a total, to visit and clear only them */
	struct label_component {
		amount_t time; /* what it passes on to its callers */
		count_t calls; /* from outside it */
	} *components;
};

static void add_label(struct spread *spread, const struct profile *profile, uint32_t label,
		      amount_t time)
{
	const struct str *names = profile->parts.keys.v;

	if (!spread->labels || time > spread->greatest ||
	    (time == spread->greatest && str_cmp(names[label], names[spread->slowest]) < 0)) {
		spread->greatest = time;
		spread->slowest = label;
	}
	spread->least = spread->labels++ ? MIN(spread->least, time) : time;
	spread->sum += time;
}

static void add_time(struct label_totals *totals, uint32_t node, amount_t time)
{
	if (time && !totals->of_node[node])
		vec_add(&totals->nodes, node);
	totals->of_node[node] += time;
}

static struct label_component *component_of(struct label_totals *totals, uint64_t node)
{
	return &totals->components[totals->graph->component_of[node]];
}

/* Propagate along the @n @arcs of one label, in which callees come before their callers. */
static void propagate(struct label_totals *totals, const struct keyed *arcs, size_t n)
{
	const struct profile *profile = totals->graph->profile;
	const struct pair *keys = profile->part_arcs.keys.v;

	for (size_t i = 0; i < n; i++)
		component_of(totals, profile->edges.v[keys[arcs[i].item].a].callee)->calls +=
			profile->part_calls.v[arcs[i].item];
	for (size_t i = 0; i < n; i++) {
		const struct edge *edge = &profile->edges.v[keys[arcs[i].item].a];
		const struct label_component *callee = component_of(totals, edge->callee);
		amount_t share =
			part_of(callee->time, profile->part_calls.v[arcs[i].item], callee->calls);

		component_of(totals, edge->caller)->time += share;
		add_time(totals, edge->caller, share);
	}
	for (size_t i = 0; i < n; i++)
		component_of(totals, profile->edges.v[keys[arcs[i].item].a].callee)->calls = 0;
}

/* The labelled arcs that join two components, by label and then by the caller's component. */
static struct keyed *sorted_arcs(const struct call_graph *graph, size_t *n)
{
	const struct profile *profile = graph->profile;
	struct keyed *arcs = mem_resize(nullptr, profile->part_calls.n, sizeof(*arcs));

	*n = 0;
	for (size_t i = 0; i < profile->part_calls.n && !is_by_place(profile->options.by); i++) {
		struct pair key = profile->part_arcs.keys.v[i];
		uint32_t caller = graph->component_of[profile->edges.v[key.a].caller];

		if (caller != graph->component_of[profile->edges.v[key.a].callee])
			arcs[(*n)++] = (struct keyed){ key.b << 32 | caller, i };
	}
	sort_keyed(arcs, *n);
	return arcs;
}

static void spread_totals(struct spread *spreads, const struct call_graph *graph,
			  const struct measure *measure)
{
	const struct profile *profile = graph->profile;
	struct label_totals totals = {
		.graph = graph,
		.of_node = mem_zero(profile->nodes.n, sizeof(*totals.of_node)),
		.components = mem_zero(graph->components.n, sizeof(*totals.components)),
	};
	size_t n_costs = measure->part_totals.n, n_arcs, cost = 0, arc = 0;
	struct keyed *costs = mem_resize(nullptr, n_costs, sizeof(*costs));
	struct keyed *arcs = sorted_arcs(graph, &n_arcs);

	for (size_t i = 0; i < n_costs; i++)
		costs[i] = (struct keyed){ measure->part_keys.keys.v[i].b, i };
	sort_keyed(costs, n_costs);
	for (uint32_t label = 0; label < profile->parts.keys.n; label++) {
		size_t first_arc = arc;

		for (; cost < n_costs && costs[cost].key == label; cost++) {
			uint32_t node = (uint32_t)measure->part_keys.keys.v[costs[cost].item].a;
			struct part_total total = measure->part_totals.v[costs[cost].item];

			component_of(&totals, node)->time += total.stackless;
			add_time(&totals, node, total.stackless + total.seen);
		}
		while (arc < n_arcs && arcs[arc].key >> 32 == label)
			arc++;
		propagate(&totals, arcs + first_arc, arc - first_arc);
		vec_each(node, &totals.nodes) {
			add_label(&spreads[*node], profile, label, totals.of_node[*node]);
			totals.of_node[*node] = component_of(&totals, *node)->time = 0;
		}
		totals.nodes.n = 0;
	}
	free(arcs);
	free(costs);
	free(totals.components);
	free(totals.of_node);
	vec_free(&totals.nodes);
}

struct spread *spread_over_labels(const struct call_graph *graph, const struct measure *measure)
{
	const struct profile *profile = graph->profile;
	struct spread *spreads = mem_zero(profile->nodes.n, sizeof(*spreads));

	if (profile->options.breakdown == BREAKDOWN_TOTALS_BY_LABEL) {
		spread_totals(spreads, graph, measure);
	} else {
		for (size_t i = 0; i < measure->part_costs.n; i++) {
			struct pair key = measure->part_keys.keys.v[i];

			add_label(&spreads[key.a], profile, (uint32_t)key.b,
				  measure->part_costs.v[i]);
		}
	}
	for (size_t i = 0; i < profile->nodes.n; i++) {
		if (spreads[i].labels < profile->parts.keys.n)
			spreads[i].least = 0;
	}
	return spreads;
}
