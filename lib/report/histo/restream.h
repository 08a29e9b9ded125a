/* Samples in their buckets, as a stream whose "#histogram" lines describe the new bins. */
#ifndef PROF_REPORT_HISTO_RESTREAM_H
#define PROF_REPORT_HISTO_RESTREAM_H
#include "sink/coarsen.h"
#include "stream/tally.h"

/* Feed @sink the sorted @tally, whose samples are in buckets of @width, or if that is 0 grouped
 * @by. */
int restream(struct tally *tally, uint64_t width, enum grouping by, struct sink *sink,
	     struct error *err);

#endif
