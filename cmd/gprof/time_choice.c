/*
 * The shares flow down the call graph. An included function has 1 and an excluded one 0. Any other
 * has the mean of its callers' shares, weighted by their calls. So if an included function makes
 * one of the ten calls to f, a tenth of f's time counts. As in gprof, a cycle has one share.
 */
#include "gprof/time_choice.h"

#include "analysis/propagate.h"

/* @counted_calls is the sum, over the calls into @component, of the caller's share. */
static double component_share(const struct time_choice *time, const struct view *view,
			      const struct call_graph *graph, const struct component *component,
			      double counted_calls)
{
	for (uint32_t i = 0; i < component->size; i++) {
		if (view_node_is_in(view, graph->members[component->first + i], time->included))
			return 1;
	}
	if (!component->calls)
		return !time->included;
	return counted_calls / (double)component->calls;
}

static void pass_down(const struct call_graph *graph, uint32_t node, double share,
		      double *counted_calls)
{
	for (uint32_t i = graph->first_edge[node]; i < graph->first_edge[node + 1]; i++) {
		const struct edge *edge = &graph->profile->edges.v[graph->edges[i]];

		counted_calls[graph->component_of[edge->callee]] += share * (double)edge->calls;
	}
}

static void find_shares(struct time_choice *time, const struct view *view)
{
	struct call_graph graph;

	call_graph_init(&graph, &view->profile);

	double *counted_calls = mem_zero(graph.components.n, sizeof(*counted_calls));

	/* Callers come last among the components. */
	for (size_t id = graph.components.n; id--;) {
		const struct component *component = &graph.components.v[id];
		double share = component_share(time, view, &graph, component, counted_calls[id]);

		for (uint32_t i = 0; i < component->size; i++) {
			uint32_t node = graph.members[component->first + i];
			uint32_t function = view_function(view, node);

			if (view_node_is_in(view, node, time->excluded))
				continue;
			if (function != NO_ID)
				time->shares[function] = share;
			pass_down(&graph, node, share, counted_calls);
		}
	}
	free(counted_calls);
	call_graph_free(&graph);
}

struct time_choice time_choice_make(const struct view *whole)
{
	const struct dataset *data = whole->data;
	struct time_choice time = {
		.excluded = dataset_matches(data, whole->request, FOR_TIME, true),
		.shares = mem_zero(data->functions.keys.n, sizeof(*time.shares)),
	};

	if (request_has_choice(whole->request, FOR_TIME, false))
		time.included = dataset_matches(data, whole->request, FOR_TIME, false);
	for (size_t i = 0; time.included && i < data->functions.keys.n; i++)
		time.excluded[i] &= !time.included[i];
	find_shares(&time, whole);
	return time;
}

void time_choice_free(struct time_choice *time)
{
	free(time->included);
	free(time->excluded);
	free(time->shares);
}
