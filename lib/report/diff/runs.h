/*
 * The repeated runs of one side of a comparison, and how much each figure varies between them.
 *
 * All the runs of one side are added to one profile. What a figure has gained since the run before
 * is its value in this run, so memory does not grow with the number of runs.
 */
#ifndef PROF_REPORT_DIFF_RUNS_H
#define PROF_REPORT_DIFF_RUNS_H
#include "analysis/noise.h"
#include "analysis/profile.h"
#include "base/paths.h"

/*
 * Add to @runs each entry of the directory @path, in bytewise order; a subdirectory is one run.
 * Names that start with a dot are passed over. Any other @path is itself the only run.
 */
int list_runs(struct paths *runs, const char *path, struct error *err);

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
	struct str unit;      /* borrowed from the profile */
	struct series sum;    /* always in amounts */
	VEC(double) run_sums; /* what `sum` gained in each run */
	VEC(struct node_series) nodes;
};

/* Empty when zeroed. Set `shares` before the first run. */
struct diff_runs {
	bool shares;
	struct paths paths;		     /* one for each run that was added */
	VEC(struct measure_series) measures; /* in the order that the unfinished profile has them */
};

/* Call this after each run is added to @profile, which is not finished yet. */
void runs_add(struct diff_runs *runs, const struct profile *profile, const char *path);
/* The figures of @measure. They cover all runs, and all nodes. Null if it has none. */
const struct measure_series *runs_series(const struct diff_runs *runs,
					 const struct measure *measure);
/*
 * Warn of each run that has far less or far more of @measure than the median run, as after an early
 * exit or a hang. One such run widens the spread so much that no change seems real. Returns whether
 * there is one.
 */
bool runs_warn_of_outliers(const struct diff_runs *runs, const struct measure *measure,
			   const struct error *err);
void runs_free(struct diff_runs *runs);

#endif
