/*
 * How much each figure of a profile varies between repeated runs.
 *
 * All the runs of one side are added to one profile. What a figure has gained since the run before
 * is its value in this run, so memory does not grow with the number of runs.
 */
#ifndef PROF_REPORT_DIFF_RUNS_H
#define PROF_REPORT_DIFF_RUNS_H
#include "analysis/noise.h"
#include "analysis/profile.h"

/* One figure, run by run. */
struct series {
	amount_t so_far;
	struct moments moments; /* in amounts, or with `shares` in fractions of a run */
};

struct node_series {
	struct series self, total;
};

/* The figures of one unit. */
struct measure_series {
	struct series sum; /* always in amounts */
	VEC(struct node_series) nodes;
};

/* Empty when zeroed. Set `shares` before the first run. */
struct runs {
	bool shares;
	size_t n;
	struct names units;
	VEC(struct measure_series) measures; /* by unit */
};

/* Call this each time that @profile has taken one more run, and before it is finished. */
void runs_add(struct runs *runs, const struct profile *profile);
/* The figures of @measure. They cover all runs, and all nodes. NULL if it has none. */
const struct measure_series *runs_series(const struct runs *runs, const struct measure *measure);
void runs_free(struct runs *runs);

#endif
