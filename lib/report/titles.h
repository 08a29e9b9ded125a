/* Titles and legends. The titles are gprof's, because scripts and IDEs look for them. */
#ifndef PROF_REPORT_TITLES_H
#define PROF_REPORT_TITLES_H
#include "analysis/profile.h"

/* If @profile has several measures, print the name of @measure. @separator goes between them. */
void print_unit_title(const struct profile *profile, const struct measure *measure,
		      const char *separator, struct output *out);
/* "Flat profile:" and what a sample is worth. */
void print_flat_title(const struct profile *profile, const struct measure *measure,
		      struct output *out);
/* "granularity: ...", between blank lines. With no samples it ends in "no time @if_none". */
void print_granularity(const struct measure *measure, const char *if_none, struct output *out);

/* What the columns of each report mean, in lines of at most @columns unless that is 0. */
void print_flat_legend(const struct measure *measure, size_t columns, struct output *out);
void print_graph_legend(const struct measure *measure, bool has_times, bool has_counts,
			size_t columns, struct output *out);

#endif
