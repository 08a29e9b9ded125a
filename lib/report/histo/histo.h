/* Self time as bars: over all modules and then in each, or as a map of each module's addresses. */
#ifndef PROF_REPORT_HISTO_HISTO_H
#define PROF_REPORT_HISTO_HISTO_H
#include "analysis/profile.h"

struct histo_options {
	double min_percent; /* smaller rows of a table are added into one */
	size_t top;	    /* so are the rows after this many; 0 for no limit */
	size_t columns;
	bool by_name; /* in the order of node_natural_cmp(), as for a timeline, and not by size */
	/* The profile was filled through struct buckets, by address and broken down by function. */
	bool map;
	bool tsv;
};

/* One report for each measure of the finished @profile. */
void histo_report(const struct profile *profile, const struct histo_options *options,
		  struct output *out);

#endif
