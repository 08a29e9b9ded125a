/*
 * Tracing a regression back to the user's own code. That malloc got slower says little. That the
 * new time in malloc comes from parse() says where to look.
 */
#ifndef PROF_REPORT_DIFF_CALLERS_H
#define PROF_REPORT_DIFF_CALLERS_H
#include "report/diff/changes.h"

#define MOST_CALLERS 3

/*
 * Follow the growth of @row up the call graph, and put the user's functions on that path in
 * @callers, nearest first. Returns how many there are. Stacks count only if both profiles were
 * made with `stack_edges`.
 */
size_t growing_callers(const struct diff *diff, const struct diff_table *table,
		       const struct diff_row *row, struct str callers[static MOST_CALLERS]);

#endif
