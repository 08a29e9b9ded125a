/* Saying why a profile is empty or doubtful. */
#ifndef PROF_REPORT_EXPLAIN_H
#define PROF_REPORT_EXPLAIN_H
#include "analysis/profile.h"

/* Warn of whatever would puzzle the reader of a report on the finished @profile. */
void explain_profile(const struct profile *profile, const struct error *err);

/* Warn of each pattern in filter->only that matches nothing. */
void explain_filter(const struct profile *profile, const struct name_filter *filter,
		    const struct error *err);

#endif
