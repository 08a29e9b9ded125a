/* What changed between two profiles: the rows of a comparison, judged against sampling noise. */
#ifndef PROF_REPORT_DIFF_CHANGES_H
#define PROF_REPORT_DIFF_CHANGES_H
#include "analysis/match.h"

/* The figures of a row. */
enum figure {
	FIGURE_SELF,
	FIGURE_TOTAL,
	FIGURE_CALLS,
	FIGURES,
};

struct diff_options {
	const struct name_filter *filter;
	enum figure order;
	bool shares; /* times are percentages of their profile */
};

/* One figure in the old profile and in the new. */
struct delta {
	u128 value[SIDES]; /* an amount_t, or for calls a count_t */
	double p_value;	   /* of the noise test; 0 for calls, which are counted exactly */
};

struct diff_row {
	struct delta figures[FIGURES];
	struct str name, function, module; /* the new profile's, if it has them */
};

/* The comparison of one measure. */
struct diff_table {
	struct str unit;
	struct delta sum;	   /* in `unit`, even where the rows are shares */
	VEC(struct diff_row) rows; /* that the filter admits, largest change first */
	bool has_totals;	   /* false if only one profile knows callers; totals are then 0 */
};

struct diff {
	struct diff_options options;
	VEC(struct diff_table) tables;
	size_t tests; /* how many times were compared, in all tables */
	bool has_calls, several_modules;
};

/* Compare the finished @profiles, which must outlive @diff. Call diff_free() in any case. */
int diff_init(struct diff *diff, const struct profile profiles[static SIDES],
	      const struct diff_options *options, struct error *err);
void diff_free(struct diff *diff);

static inline bool delta_grew(const struct delta *change)
{
	return change->value[NEW] > change->value[OLD];
}

static inline u128 delta_size(const struct delta *change)
{
	return MAX(change->value[OLD], change->value[NEW]) -
	       MIN(change->value[OLD], change->value[NEW]);
}

bool diff_is_noise(const struct diff *diff, const struct delta *change);

/* What 100% is in the rows of @table: all of the old profile. */
amount_t diff_whole(const struct diff *diff, const struct diff_table *table);

#endif
