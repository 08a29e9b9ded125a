/* The units of a comparison. */
#ifndef PROF_REPORT_DIFF_UNITS_H
#define PROF_REPORT_DIFF_UNITS_H
#include "report/figures.h"

/* Whether the units of these names are the same, or both clocks. */
static inline bool units_comparable(struct str a, struct str b)
{
	return str_eq(display_of(a).name, display_of(b).name);
}

/* Fail because the units of two profiles are not comparable. */
static inline int units_differ(struct str old, struct str new, struct error *err)
{
	return error_set(err, "no unit in common: the old profile has %.*s and the new one %.*s",
			 STR_BRIEF(old), STR_BRIEF(new));
}

static inline bool measures_time(struct str unit)
{
	return display_of(unit).is_time || memmem(unit.p, unit.len, "cycles", strlen("cycles"));
}

static inline double mean_period(amount_t amount, count_t samples)
{
	return samples ? to_double(amount) / count_value(samples) : 0;
}

#endif
