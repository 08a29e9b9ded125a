/* The call graph. */
#ifndef PROF_REPORT_GRAPH_GRAPH_H
#define PROF_REPORT_GRAPH_GRAPH_H
#include "analysis/profile.h"

enum graph_layout {
	GRAPH_GPROF,
	GRAPH_BSD,
	GRAPH_TSV,
	GRAPH_DOT,
};

struct graph_options {
	enum graph_layout layout;
	bool legend;
	bool no_entries, no_index; /* leave out that part of gprof's and BSD's layouts */

	/* Which functions to show. None of these changes a figure or an index number. */
	const struct name_filter *filter;
	struct name_filter focus; /* these, their callers and their callees */
	struct name_filter from;  /* these and their callees */
	size_t depth;		  /* calls away from those, or from the roots; SIZE_MAX for any */
	size_t top;		  /* 0 for all */
	double min_percent;
	bool all_edges; /* a drawing keeps its light arcs */
	bool zeros;	/* functions that never ran, too */
};

/* A graph for each measure of the finished @profile, which was read with `stack_edges`. */
void graph_report(const struct profile *profile, const struct graph_options *options,
		  struct output *out, const struct error *err);

#endif
