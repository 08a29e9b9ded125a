#include "report/graph/layouts.h"
#include "report/titles.h"

static void print_text(const struct graph_view *view, const struct graph_options *options,
		       struct output *out)
{
	print_unit_title(view->profile, view->measure, "\f\n", out);
	if (!options->no_entries)
		graph_print_entries(view, options, out);
	if (!options->no_entries && !options->no_index)
		output_str(out, STR("\f\n"));
	if (!options->no_index)
		graph_print_index(view, options, out);
}

void graph_report(const struct profile *profile, const struct graph_options *options,
		  struct output *out, const struct error *err)
{
	const struct measure *only =
		options->layout == GRAPH_DOT ? profile_default_measure(profile) : nullptr;
	struct call_graph graph;

	if (only && profile->measures.n > 1)
		error_warn(err, "the drawing is of %.*s, one of %zu units; --unit picks another",
			   STR_FMT(only->unit.name), profile->measures.n);
	call_graph_init(&graph, profile);
	if (options->caller_weights)
		call_graph_weigh(&graph, options->caller_weights);
	vec_each(measure, &profile->measures) {
		struct graph_view view;

		if (only && measure != only)
			continue;
		call_graph_propagate(&graph, measure);
		graph_view_init(&view, &graph, measure,
				options->by_self ? ORDER_SELF : ORDER_TOTAL);
		graph_select(&view, options);
		if (options->layout == GRAPH_TSV)
			graph_print_tsv(&view, out);
		else if (options->layout == GRAPH_DOT)
			graph_print_dot(&view, options->all_edges, out);
		else
			print_text(&view, options, out);
		graph_view_free(&view);
	}
	call_graph_free(&graph);
}
