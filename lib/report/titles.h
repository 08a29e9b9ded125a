/* The lines that gprof puts above its reports, which scripts and IDEs look for. */
#ifndef PROF_REPORT_TITLES_H
#define PROF_REPORT_TITLES_H
#include "analysis/profile.h"

/* "Flat profile:" and what a sample is worth. */
void print_flat_title(const struct profile *profile, const struct measure *measure,
		      struct output *out);
/* "granularity: ...", between blank lines. */
void print_granularity(const struct measure *measure, struct output *out);

#endif
