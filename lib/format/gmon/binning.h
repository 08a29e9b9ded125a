/*
 * Putting samples back into histogram bins. gprof accepts several histograms in one file only if
 * they do not overlap and their bins have one width.
 */
#ifndef PROF_FORMAT_GMON_BINNING_H
#define PROF_FORMAT_GMON_BINNING_H
#include "stream/record.h"

struct binned_sample {
	uint64_t address, size;
	count_t count;
	size_t bin; /* for binning_fill() */
};

struct binned_histogram {
	struct histogram shape;
	size_t first; /* of its bins in `counts` */
};

/* Zero it, then fill in `samples` and `declared`. */
struct binning {
	VEC(struct binned_sample) samples;
	VEC(struct histogram) declared; /* the histograms that the input came from */

	VEC(struct binned_histogram) histograms; /* disjoint, sorted, with bins of one width */
	VEC(uint64_t) counts;
};

/*
 * Use declared histograms if each sample lies in one of their bins, and otherwise make some that
 * fit the samples. Fails if counts do not add up to whole numbers, if a sample is wider than the
 * declared bins, or if there would be too many bins.
 */
int binning_fill(struct binning *binning, struct error *err);
void binning_free(struct binning *binning);

#endif
