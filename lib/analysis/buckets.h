/* Reassigning samples to buckets: equal ranges of addresses, or the groups of analysis/naming.h. */
#ifndef PROF_ANALYSIS_BUCKETS_H
#define PROF_ANALYSIS_BUCKETS_H
#include "analysis/naming.h"
#include "base/limits.h"

/* A bin that covers more buckets than the first is wide. All wide bins may cover the second. */
#define BUCKETS_WIDE 64
#define BUCKETS_LIMIT ((int)(LIMIT_BULK / 256))

struct bucket_options {
	/* Buckets start at multiples of this, and a bin is shared among them by overlap. */
	uint64_t width;
	/* With a width: keep a sample's function, and drop its callers. */
	bool keep_function;
	/* Without a width: every frame keeps only what tells its group from the others. */
	enum grouping by;
};

/* Passes arcs, blocks and samples that have no bucket on to `next` as they are. */
struct buckets {
	struct sink sink;
	struct bucket_options options;
	uint64_t under_wide_bins;
	VEC(struct frame) frames;
};

void buckets_init(struct buckets *buckets, const struct bucket_options *options, struct sink *next);
void buckets_free(struct buckets *buckets);

#endif
