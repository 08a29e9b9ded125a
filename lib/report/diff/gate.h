/* Judging a comparison, for --fail-above. */
#ifndef PROF_REPORT_DIFF_GATE_H
#define PROF_REPORT_DIFF_GATE_H
#include "report/diff/changes.h"

/* Prints the name of a function or a unit into a sentence. */
typedef void name_printer(struct output *out, struct str name);

/*
 * Whether a time in @table grew by more than @percent of the old profile, and beyond noise. If so,
 * a phrase that names the time and its cause is added to @out.
 */
bool describe_regression(const struct diff *diff, const struct diff_table *table, double percent,
			 name_printer *print_name, struct output *out);

/*
 * The same for all tables: 1 after a warning that describes the regression, or 0. Fails if the
 * comparison could not have shown one, as when a profile is empty or the patterns leave no rows.
 */
int diff_regressed(const struct diff *diff, double percent, struct error *err);

#endif
