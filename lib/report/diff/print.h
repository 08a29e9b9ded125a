/* A comparison as a table, for people or for programs. */
#ifndef PROF_REPORT_DIFF_PRINT_H
#define PROF_REPORT_DIFF_PRINT_H
#include "report/diff/changes.h"

struct diff_layout {
	size_t top; /* at most this many rows in each table; 0 for all */
	/* The share of the old profile that the change which orders the rows must reach. */
	double min_percent;
	bool tsv;
	bool color;
};

void diff_print(const struct diff *diff, const struct diff_layout *layout, struct output *out);

#endif
