/* The flat profile. */
#ifndef PROF_REPORT_FLAT_H
#define PROF_REPORT_FLAT_H
#include "analysis/profile.h"

/* The last two add that program's title lines, and name the rows as it does. */
enum flat_layout {
	FLAT_PLAIN,
	FLAT_GPROF,
	FLAT_BSD,
};

struct flat_options {
	enum flat_layout layout;
	const struct name_filter *filter;
	size_t top; /* at most this many rows in each table; 0 for all */
	double min_percent;
	bool tsv;
	bool legend;
	bool zeros;    /* rows that never ran, too */
	bool spread;   /* needs BREAKDOWN_BY_LABEL */
	bool by_total; /* sort by total time, not self time */
};

/* One table for each measure of the finished @profile. */
int flat_report(const struct profile *profile, const struct flat_options *options,
		struct output *out, struct error *err);

#endif
