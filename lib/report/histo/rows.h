/* The buckets of one measure that hold samples, in order and added up by module. */
#ifndef PROF_REPORT_HISTO_ROWS_H
#define PROF_REPORT_HISTO_ROWS_H
#include "report/histo/bars.h"
#include "report/histo/histo.h"

struct histo_row {
	struct bar bar; /* in a map, the place is the address and the name the hottest function */
	const struct node *node;
	bool is_top; /* it is among the first `top` by size */
};

struct histo_module {
	struct bar sum; /* named by its base name, or by its path if another has the same */
	struct str path;
	bool is_ticks; /* [idle] or [user], in a trace of a whole system */
	VEC(const struct histo_row *) rows;
};

struct histo_rows {
	VEC(struct histo_row) rows;	  /* largest first, or by name, or in a map by address */
	VEC(struct histo_module) modules; /* by their number in the profile */
};

/* For a map, @profile is by address and broken down by function. */
void histo_rows_init(struct histo_rows *rows, const struct profile *profile,
		     const struct measure *measure, const struct histo_options *options);
void histo_rows_free(struct histo_rows *rows);

#endif
