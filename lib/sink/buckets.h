/* A sink that reassigns samples to buckets: equal ranges of addresses. */
#ifndef PROF_SINK_BUCKETS_H
#define PROF_SINK_BUCKETS_H
#include "base/limits.h"
#include "base/mem.h"
#include "stream/record.h"

/* A bin over more than BUCKETS_WIDE buckets is wide. All wide bins may cover BUCKETS_LIMIT. */
#define BUCKETS_WIDE 64
#define BUCKETS_LIMIT ((int)(LIMIT_BULK / 256))

/* What a sample keeps, besides its labels. */
enum bucket_detail {
	KEEP_CALLERS,  /* and its first frame gets the size of the bucket */
	KEEP_FUNCTION, /* and file, for a map of the code */
};

/* Arcs, blocks and samples that have no address pass as they are. */
struct buckets {
	struct sink sink;
	uint64_t width;
	enum bucket_detail detail;
	uint64_t under_wide_bins;
	VEC(struct frame) frames;
};

/* Buckets start at multiples of @width. A bin is shared among them by its bytes in each. */
void buckets_init(struct buckets *buckets, uint64_t width, enum bucket_detail detail,
		  struct sink *next);
void buckets_free(struct buckets *buckets);

#endif
