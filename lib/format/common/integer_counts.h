/*
 * Counts as the whole numbers that pprof and callgrind hold. Each is rounded so that the total of
 * its column stays right.
 */
#ifndef PROF_FORMAT_COMMON_INTEGER_COUNTS_H
#define PROF_FORMAT_COMMON_INTEGER_COUNTS_H
#include "stream/tally.h"

/* Rounds a running total, so that the rounding errors of its parts do not add up. */
struct running_total {
	u128 whole;	    /* the total, rounded down */
	uint64_t remainder; /* the rest of it, in the units that are added */
};

/* Add @more, in units of 1/@one. Returns what that adds to the total when it is rounded. */
static inline uint64_t running_add(struct running_total *total, u128 more, uint64_t one)
{
	bool was_rounded_up = total->remainder >= one / 2;
	u128 sum = more + total->remainder, whole = sum >> 64 ? sum / one : (uint64_t)sum / one;

	total->whole += whole;
	total->remainder = (uint64_t)(sum - whole * one);
	return (uint64_t)whole + (total->remainder >= one / 2) - was_rounded_up;
}

/* The samples whose units have one name. */
struct column {
	struct str name; /* "nanoseconds" for seconds */
	bool plain;	 /* the period is 1, so the total is the number of samples */
	bool uniform;	 /* all samples have one period */
	bool fractions;	 /* some number of samples is not whole */
	uint64_t period; /* of the first sample, rounded */
};

/* The samples and the total of one entry. One that belongs in no column has NO_ID. */
struct weight {
	uint32_t column;
	uint64_t count, amount;
};

struct weights {
	VEC(struct column) columns;
	struct weight *entries;
};

/*
 * Round the samples, and with @arcs those arcs that are in a unit of the samples. Fails if a total
 * is beyond 2^63-1, or there are more than LIMIT_UNITS columns. Either way, call weights_free().
 */
int weights_init(struct weights *weights, const struct tally *sorted, bool arcs, struct error *err);
void weights_free(struct weights *weights);

#endif
