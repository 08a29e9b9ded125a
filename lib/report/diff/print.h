/* Printing a comparison, for people or for programs. */
#ifndef PROF_REPORT_DIFF_PRINT_H
#define PROF_REPORT_DIFF_PRINT_H
#include "report/diff/changes.h"

struct diff_layout {
	size_t top; /* at most this many rows in each table; 0 for all, or in Markdown for ten */
	/* Hide rows whose time changed by less than this share of the old profile. */
	double min_percent;
	size_t columns; /* the width of a line; 0 for no limit */
	bool tsv, markdown;
	bool color;
	const double *fail_above; /* the gate's limit, for the verdict in Markdown; or null */
};

void diff_print(const struct diff *diff, const struct diff_layout *layout, struct output *out);

#endif
