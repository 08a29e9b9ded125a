#include "report/graph/layouts.h"

static void print_text(const struct graph_view *view, const struct graph_options *options,
		       struct output *out)
{
	const struct profile *profile = view->profile;
	bool bsd = options->layout == GRAPH_BSD;

	if (profile->measures.n > 1)
		output_printf(out, "%s%.*s:\n", view->measure == profile->measures.v ? "" : "\f\n",
			      STR_FMT(view->measure->unit.name));
	if (!options->no_entries)
		graph_print_entries(view, options, out);
	if (!options->no_entries && !options->no_index)
		output_str(out, STR("\f\n"));
	if (!options->no_index)
		graph_print_index(view, bsd, options->zeros, out);
}

void graph_report(const struct profile *profile, const struct graph_options *options,
		  struct output *out, const struct error *err)
{
	size_t measures = options->layout == GRAPH_DOT ? 1 : profile->measures.n;
	struct call_graph graph;

	if (measures < profile->measures.n)
		error_warn(err, "the drawing is of %.*s, one of %zu units; --unit picks another",
			   STR_FMT(profile->measures.v->unit.name), profile->measures.n);
	call_graph_init(&graph, profile);
	for (size_t i = 0; i < measures; i++) {
		struct graph_view view;

		call_graph_propagate(&graph, &profile->measures.v[i]);
		graph_view_init(&view, &graph, &profile->measures.v[i]);
		graph_select(&view, options, err);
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
