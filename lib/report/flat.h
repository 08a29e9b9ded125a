/* The flat profile. */
#ifndef PROF_REPORT_FLAT_H
#define PROF_REPORT_FLAT_H
#include "analysis/profile.h"
#include "report/row_order.h"

/* The last two copy the title lines, fixed columns and row names of GNU and BSD gprof. */
enum flat_layout {
	FLAT_PLAIN,
	FLAT_GPROF,
	FLAT_BSD,
};

/* If the profile is broken down by label, the tables show how time is spread over the labels. */
struct flat_options {
	enum flat_layout layout;
	enum row_order order;
	size_t top; /* at most this many rows in each table; 0 for all */
	double min_percent;
	size_t columns; /* the width that the plain layout fits; 0 for any */
	bool tsv;
	bool legend;
	bool zeros;		      /* rows that never ran, too */
	bool full_paths;	      /* gprof's layout keeps the directories of source files */
	const double *caller_weights; /* see call_graph_weigh(); may be null */
};

/* One table for each measure of the finished @profile, without its hidden nodes. */
void flat_report(const struct profile *profile, const struct flat_options *options,
		 struct output *out);

#endif
