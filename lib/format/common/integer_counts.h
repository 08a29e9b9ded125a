/* Counts as the whole numbers that pprof and callgrind hold, with their totals kept. */
#ifndef PROF_FORMAT_COMMON_INTEGER_COUNTS_H
#define PROF_FORMAT_COMMON_INTEGER_COUNTS_H
#include "stream/tally.h"

/* The samples whose units have one name. */
struct column {
	struct str name; /* "nanoseconds" for seconds */
	bool plain;	 /* each sample is worth one */
	bool uniform;	 /* all samples are worth the same */
	bool fractions;	 /* some count is not whole */
	uint64_t period; /* what the first sample is worth, rounded */
};

/* Of one entry of the tally. One that is not weighed has the column NO_ID. */
struct weight {
	uint32_t column;
	uint64_t count, amount;
};

struct weights {
	VEC(struct column) columns;
	struct weight *entries;
};

/*
 * Weigh the samples, and with @arcs those arcs that are in a unit of the samples. Fails if a total
 * is beyond 2^63-1, or there are more than LIMIT_UNITS columns. Either way, call weights_free().
 */
int weights_init(struct weights *weights, const struct tally *sorted, bool arcs, struct error *err);
void weights_free(struct weights *weights);

#endif
