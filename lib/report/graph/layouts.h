/* The steps of graph_report(): choosing the entries, and each way of printing them. */
#ifndef PROF_REPORT_GRAPH_LAYOUTS_H
#define PROF_REPORT_GRAPH_LAYOUTS_H
#include "report/graph/graph.h"
#include "report/graph/view.h"

/* Set `in_scope` and `shown` of each entry. */
void graph_select(struct graph_view *view, const struct graph_options *options);

void graph_print_entries(const struct graph_view *view, const struct graph_options *options,
			 struct output *out);
void graph_print_index(const struct graph_view *view, const struct graph_options *options,
		       struct output *out);
void graph_print_tsv(const struct graph_view *view, struct output *out);
void graph_print_dot(const struct graph_view *view, bool all_edges, struct output *out);

#endif
