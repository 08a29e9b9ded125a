/* Making counts whole by carrying each fraction on to the next sample of its module and unit. */
#ifndef PROF_REPORT_HISTO_ROUNDER_H
#define PROF_REPORT_HISTO_ROUNDER_H
#include "stream/tally.h"

/*
 * Takes samples in order of address. No count moves by as much as 1, a whole count stays as it is,
 * and so does a whole total. All but the samples of a fixed period pass to `next` as they are.
 */
struct bin_rounder {
	struct sink sink;
	struct tally carries; /* an entry for each module and unit */
};

void rounder_init(struct bin_rounder *rounder, struct sink *next);
/* After the last record: warn if a total was not whole, and so has changed. */
void rounder_explain(const struct bin_rounder *rounder, const struct error *err);
void rounder_free(struct bin_rounder *rounder);

#endif
