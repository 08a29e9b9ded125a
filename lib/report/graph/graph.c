#include "report/graph/layouts.h"

void graph_report(const struct profile *profile, const struct graph_options *options,
		  struct output *out, const struct error *err)
{
	struct call_graph graph;

	call_graph_init(&graph, profile);
	vec_each(measure, &profile->measures) {
		struct graph_view view;

		call_graph_propagate(&graph, measure);
		graph_view_init(&view, &graph, measure);
		graph_select(&view, options, err);
		graph_print_tsv(&view, out);
		graph_view_free(&view);
	}
	call_graph_free(&graph);
}
