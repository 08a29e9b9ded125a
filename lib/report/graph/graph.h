/* The call graph. */
#ifndef PROF_REPORT_GRAPH_GRAPH_H
#define PROF_REPORT_GRAPH_GRAPH_H
#include "analysis/profile.h"

enum graph_layout {
	GRAPH_PLAIN, /* gprof's, with headings, units and widths that suit the profile */
	GRAPH_GPROF,
	GRAPH_BSD,
	GRAPH_TSV,
	GRAPH_DOT,
};

struct graph_options {
	enum graph_layout layout;
	bool legend;
	bool no_entries, no_index;    /* leave out that part of the text */
	bool by_self;		      /* order the entries by self time, not total time */
	size_t columns;		      /* the width that the plain layout fits; 0 for any */
	size_t index_width;	      /* of the index in gprof's layout; 0 for 80 */
	const double *caller_weights; /* see call_graph_weigh(); may be null */

	/*
	 * Which functions to show, among the nodes that are not hidden. None of these changes a
	 * figure or an index number. The first two go by node, and may be null.
	 */
	const bool *focus; /* these, their callers and their callees */
	const bool *from;  /* these and their callees */
	size_t depth;	   /* calls away from those, or from the roots; SIZE_MAX for any */
	size_t top;	   /* 0 for all */
	double min_percent;
	bool all_edges; /* a drawing keeps its light arcs */
	bool zeros;	/* functions that never ran, too */
};

/*
 * A graph for each measure of the finished @profile, which was read with `stack_edges`. A drawing
 * is of the default measure alone.
 */
void graph_report(const struct profile *profile, const struct graph_options *options,
		  struct output *out, const struct error *err);

#endif
