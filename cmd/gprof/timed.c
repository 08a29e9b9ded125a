/*
 * The flat profile and the call graph. They are printed by the code of prof-sum and prof-graph, but
 * in this process: on a small profile, starting those programs would take longer than the work.
 */
#include "gprof/reports.h"
#include "gprof/time_choice.h"
#include "report/explain.h"
#include "report/flat.h"
#include "report/graph/graph.h"

static void print_flat_view(struct view *view, const bool *selection, struct cli *cli)
{
	const struct request *request = view->request;
	struct flat_options options = { .layout = request->bsd ? FLAT_BSD : FLAT_GPROF,
					.legend = !request->brief,
					.zeros = request->zeros,
					.full_paths = request->full_paths };

	for (size_t i = 0; i < view->profile.nodes.n; i++)
		view->profile.nodes.v[i].hidden = selection && !view_node_is_in(view, i, selection);
	start_report(&cli->out);
	flat_report(&view->profile, &options, &cli->out);
}

static int print_flat(struct view *whole, struct cli *cli)
{
	const struct request *request = whole->request;
	bool *selection = request_has_choices(request, FOR_FLAT)
				  ? dataset_selection(whole->data, request, FOR_FLAT)
				  : nullptr;
	int rc = 0;

	if (request->lines) {
		struct view lines = { whole->data, request,
				      .options = { .by = BY_LINE,
						   .arcs = request->zeros ? USE_EDGES : USE_CALLS },
				      .kept = selection };

		view_init(&lines);
		rc = view_fill(&lines, &cli->err);
		if (!rc)
			print_flat_view(&lines, selection, cli);
		view_free(&lines);
	} else {
		print_flat_view(whole, selection, cli);
	}
	free(selection);
	return rc;
}

static double *weights_by_node(const struct view *view)
{
	double *weights = mem_zero(view->profile.nodes.n, sizeof(*weights));

	for (size_t i = 0; i < view->profile.nodes.n; i++)
		weights[i] = time_share(view->time, view_function(view, i));
	return weights;
}

/* Print the graph's entries, its index or both, as @options says. */
static void print_graph_part(struct view *view, struct graph_options options, struct cli *cli)
{
	const struct request *request = view->request;
	bool *included = dataset_matches(view->data, request, FOR_GRAPH, false);
	bool *excluded = dataset_matches(view->data, request, FOR_GRAPH, true);
	bool *roots = mem_zero(view->profile.nodes.n, sizeof(*roots));
	double *weights = view->time ? weights_by_node(view) : nullptr;

	for (size_t i = 0; i < view->profile.nodes.n; i++) {
		struct node *node = &view->profile.nodes.v[i];

		roots[i] = view_node_is_in(view, i, included);
		node->hidden = node->excluded = !roots[i] && view_node_is_in(view, i, excluded);
	}
	options.from = request_has_choice(request, FOR_GRAPH, false) ? roots : nullptr;
	options.caller_weights = weights;
	start_report(&cli->out);
	graph_report(&view->profile, &options, &cli->out, &cli->err);
	free(weights);
	free(roots);
	free(excluded);
	free(included);
}

/* If @flat is given, its flat profile goes between the entries and the index, as BSD has it. */
static int print_graph_view(struct view *view, struct view *flat, struct cli *cli)
{
	const struct request *request = view->request;
	struct graph_options options = { .layout = request->bsd ? GRAPH_BSD : GRAPH_GPROF,
					 .legend = !request->brief,
					 .no_index = flat,
					 .index_width = request->width,
					 .depth = SIZE_MAX,
					 .zeros = request->zeros };

	print_graph_part(view, options, cli);
	if (!flat)
		return 0;
	if (print_flat(flat, cli) < 0)
		return -1;
	options.no_index = false;
	options.no_entries = true;
	print_graph_part(view, options, cli);
	return 0;
}

static int print_graph(struct view *whole, bool flat_inside, struct cli *cli)
{
	const struct request *request = whole->request;

	if (!request_has_choices(request, FOR_TIME))
		return print_graph_view(whole, flat_inside ? whole : nullptr, cli);

	struct time_choice time = time_choice_make(whole);
	struct view scaled = { whole->data, request, whole->options, .time = &time };

	view_init(&scaled);

	int rc = view_fill(&scaled, &cli->err);

	if (!rc)
		rc = print_graph_view(&scaled, flat_inside ? whole : nullptr, cli);
	view_free(&scaled);
	time_choice_free(&time);
	return rc;
}

int print_timed(struct view *whole, unsigned reports, struct cli *cli)
{
	bool flat = reports & REPORT_FLAT, graph = reports & REPORT_GRAPH;
	bool flat_inside = flat && graph && whole->request->bsd;

	if (view_fill(whole, &cli->err) < 0)
		return -1;
	explain_profile(&whole->profile, &cli->err);
	explain_patterns(&whole->profile, &cli->err);
	if (flat && !flat_inside && print_flat(whole, cli) < 0)
		return -1;
	return graph ? print_graph(whole, flat_inside, cli) : 0;
}
