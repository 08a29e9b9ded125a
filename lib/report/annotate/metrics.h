/* The samples and the runs of some code. */
#ifndef PROF_REPORT_ANNOTATE_METRICS_H
#define PROF_REPORT_ANNOTATE_METRICS_H
#include "base/mem.h"
#include "stream/count.h"

enum run_kind {
	RUNS_UNKNOWN,
	RUNS_INFERRED, /* from the counts of other blocks */
	RUNS_COUNTED,  /* a counted block starts here */
};

struct metrics {
	amount_t amount;
	count_t samples, runs;
	enum run_kind run_kind;
};

/* Add the samples. Runs do not add up: code ran as often as its most-run instruction. */
static inline void metrics_add(struct metrics *sum, const struct metrics *more)
{
	sum->amount += more->amount;
	sum->samples += more->samples;
	sum->runs = MAX(sum->runs, more->runs);
	sum->run_kind = MAX(sum->run_kind, more->run_kind);
}

#endif
