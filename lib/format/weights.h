/* Counts as the whole numbers that pprof and callgrind hold, with their totals kept. */
#ifndef PROF_FORMAT_WEIGHTS_H
#define PROF_FORMAT_WEIGHTS_H
#include "stream/tally.h"

/* The samples whose units have one name. */
struct column {
	struct str name; /* "nanoseconds" for seconds */
	bool plain;	 /* each sample is worth one */
	bool uniform;	 /* all samples are worth the same */
	bool fractions;	 /* some count is not whole */
	uint64_t period; /* what the first sample is worth, rounded */
};

/* Of one entry of the tally. Only samples have a column. */
struct weight {
	uint32_t column;
	uint64_t count, amount;
};

struct weights {
	VEC(struct column) columns;
	struct weight *entries;
};

/* Fails if a total is beyond 2^63-1. Either way, call weights_free(). */
int weights_init(struct weights *weights, const struct tally *sorted, struct error *err);
void weights_free(struct weights *weights);

#endif
