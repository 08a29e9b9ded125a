#include "report/diff/runs.h"

#include "analysis/propagate.h"

/* The figure is @now after run number @run, counted from 0. Its gain is recorded times @scale. */
static void series_add(struct series *series, size_t run, amount_t now, double scale)
{
	/* A total that is estimated from arcs can fall when a run brings other calls. */
	double gain = now >= series->so_far ? to_double(now - series->so_far)
					    : -to_double(series->so_far - now);

	moments_pad(&series->moments, run);
	moments_add(&series->moments, gain * scale);
	series->so_far = now;
}

static void add_measure(struct runs *runs, const struct call_graph *graph,
			const struct measure *measure)
{
	uint32_t id = names_add(&runs->units, measure->unit.name);

	vec_extend(&runs->measures, (size_t)id + 1);

	struct measure_series *series = &runs->measures.v[id];
	amount_t whole_run = measure->sum - series->sum.so_far;
	double scale = runs->shares && whole_run ? 1 / to_double(whole_run) : 1;

	series_add(&series->sum, runs->n, measure->sum, 1);
	vec_extend(&series->nodes, graph->profile->nodes.n);
	for (size_t i = 0; i < series->nodes.n; i++) {
		struct node_series *node = &series->nodes.v[i];

		series_add(&node->self, runs->n, measure_cost(measure, i).self, scale);
		series_add(&node->total, runs->n, call_graph_total(graph, measure, i), scale);
	}
}

void runs_add(struct runs *runs, const struct profile *profile)
{
	struct call_graph graph;

	call_graph_init(&graph, profile);
	vec_each(measure, &profile->measures) {
		call_graph_propagate(&graph, measure);
		add_measure(runs, &graph, measure);
	}
	call_graph_free(&graph);
	runs->n++;
}

const struct measure_series *runs_series(const struct runs *runs, const struct measure *measure)
{
	uint32_t id = names_find(&runs->units, measure->unit.name);

	return id == NO_ID ? NULL : &runs->measures.v[id];
}

void runs_free(struct runs *runs)
{
	vec_each(measure, &runs->measures)
		vec_free(&measure->nodes);
	vec_free(&runs->measures);
	names_free(&runs->units);
}
