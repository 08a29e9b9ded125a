/* Putting samples back into the bins of histograms that gprof accepts together. */
#ifndef PROF_FORMAT_GMON_GRID_H
#define PROF_FORMAT_GMON_GRID_H
#include "stream/facts.h"

struct grid_sample {
	uint64_t address, size;
	count_t count;
	size_t bin; /* for grid_fill() */
};

struct grid_histogram {
	struct histogram shape;
	size_t first; /* of its bins in `counts` */
};

/* Zero it, then fill in the first two. */
struct grid {
	VEC(struct grid_sample) samples;
	VEC(struct histogram) declared; /* by "#histogram" lines */

	VEC(struct grid_histogram) histograms; /* disjoint, sorted, with bins of one width */
	VEC(uint64_t) counts;
};

/*
 * Use declared histograms if each sample lies in one of their bins, and otherwise make some that
 * fit the samples. Fails if counts do not add up to whole numbers, if a sample is wider than the
 * declared bins, or if there would be too many bins.
 */
int grid_fill(struct grid *grid, struct error *err);
void grid_free(struct grid *grid);

#endif
