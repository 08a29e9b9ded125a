/* Saying why a profile is empty or doubtful. */
#ifndef PROF_REPORT_EXPLAIN_H
#define PROF_REPORT_EXPLAIN_H
#include "analysis/profile.h"

/* Warn of whatever would puzzle the reader of a report on the finished @profile. */
void explain_profile(const struct profile *profile, const struct error *err);

/* Warn of patterns that matched nothing, and of whole names that were missing. */
void explain_patterns(const struct profile *profile, const struct error *err);

/* For --zeros: warn if @profile cannot know of any function that never ran. */
void explain_zeros(const struct profile *profile, const struct error *err);

#endif
