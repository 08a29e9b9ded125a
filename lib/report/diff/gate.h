/* Judging a comparison, for --fail-above. */
#ifndef PROF_REPORT_DIFF_GATE_H
#define PROF_REPORT_DIFF_GATE_H
#include "report/diff/changes.h"

/*
 * Whether a time grew by more than @percent of the old profile, and beyond noise: 1 after a warning
 * that names it, or 0. Fails if a profile has no samples to tell by, or the filter leaves no rows.
 */
int diff_regressed(const struct diff *diff, double percent, struct error *err);

#endif
