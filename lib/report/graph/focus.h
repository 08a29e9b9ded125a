/*
 * The call graph's --focus and --from. Stacks are filtered as prof-filter does it, so the figures
 * are those of the chosen samples. Arcs cannot tell which samples those are, so a graph of arcs
 * keeps gprof's figures, and the patterns only choose its entries.
 */
#ifndef PROF_REPORT_GRAPH_FOCUS_H
#define PROF_REPORT_GRAPH_FOCUS_H
#include "filter/filter.h"
#include "report/graph/graph.h"

/* Empty when zeroed. */
struct graph_focus {
	struct patterns focus, from; /* for functions, modules and files */
	struct filter by_labels, by_frames;
	struct sink sink; /* sends only stacks through `by_frames` */
	struct sink *stacks;
	struct tally stackless; /* held until it is known whether the profile has arcs */
	bool has_stacks, has_calls;
	bool *focus_nodes, *from_nodes;
};

/* @kind is FILTER_FOCUS or FILTER_FROM. @pattern must outlive @focus. */
int graph_focus_add(struct graph_focus *focus, enum filter_kind kind, const char *pattern,
		    struct error *err);
/* Returns the sink to feed, in front of @next. */
struct sink *graph_focus_open(struct graph_focus *focus, struct sink *next);
/* Call it after the last record, and before the profile is finished. */
int graph_focus_finish(struct graph_focus *focus, struct error *err);
/* Set options->focus and options->from for the finished @profile. They last as long as @focus. */
void graph_focus_choose(struct graph_focus *focus, struct profile *profile,
			struct graph_options *options, const struct error *err);
void graph_focus_free(struct graph_focus *focus);

#endif
