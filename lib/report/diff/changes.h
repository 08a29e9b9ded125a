/* What changed between two profiles: the rows of a comparison, each judged against noise. */
#ifndef PROF_REPORT_DIFF_CHANGES_H
#define PROF_REPORT_DIFF_CHANGES_H
#include "analysis/match.h"
#include "report/diff/runs.h"

/* The figures of a row. */
enum figure {
	FIGURE_SELF,
	FIGURE_TOTAL,
	FIGURE_CALLS,
	FIGURES,
};

struct diff_options {
	enum figure order;
	bool shares; /* times are percentages of their profile */
	/* The runs that each side's profile adds up. Null, or empty, for a single run. */
	const struct diff_runs *runs[SIDES];
};

/* One figure in the old profile and in the new. Of repeated runs, it is the mean. */
struct delta {
	u128 value[SIDES]; /* an amount_t, or for calls a count_t */
	double p_value;	   /* of the noise tests */
	bool is_real;	   /* noise cannot explain it; always so for calls, which are exact */
};

struct diff_row {
	struct delta figures[FIGURES];
	const struct profile *profile; /* the new one, if it has this row */
	const struct node *node;       /* of that profile */
};

/* The comparison of one measure. */
struct diff_table {
	struct str unit;
	const struct measure *measures[SIDES];
	struct delta sum;	   /* in `unit`, even where the rows are shares */
	VEC(struct diff_row) rows; /* those not hidden, largest change first */
	bool has_totals;	   /* false if only one profile knows callers; totals are then 0 */
	bool has_callers;	   /* from stacks, arcs or inlined frames */
	bool knows_noise;	   /* from the numbers of samples, or from repeated runs */
};

struct diff {
	struct diff_options options;
	const struct profile *profiles; /* by side */
	size_t runs[SIDES];
	VEC(struct match) matches;
	VEC(struct diff_table) tables;
	struct str uncompared[SIDES]; /* a unit that only this side has, if there is one */
	bool has_calls;
	bool has_outliers; /* some run is far shorter or longer than the others of its side */
};

/* Compare the finished @profiles, which must outlive @diff. Call diff_free() in any case. */
int diff_init(struct diff *diff, const struct profile profiles[static SIDES],
	      const struct diff_options *options, struct error *err);
void diff_free(struct diff *diff);

/* What 100% is in the rows of @table: all of the old profile. */
amount_t diff_whole(const struct diff *diff, const struct diff_table *table);

/* Whether there are enough runs to measure their spread. */
static inline bool diff_has_repeats(const struct diff *diff)
{
	return diff->runs[OLD] + diff->runs[NEW] > SIDES;
}

static inline const char *side_name(enum side side)
{
	return side == OLD ? "old" : "new";
}

static inline bool delta_grew(const struct delta *delta)
{
	return delta->value[NEW] > delta->value[OLD];
}

static inline u128 delta_size(const struct delta *delta)
{
	return MAX(delta->value[OLD], delta->value[NEW]) -
	       MIN(delta->value[OLD], delta->value[NEW]);
}

#endif
