/* Samples in their buckets, as a stream whose "#histogram" lines describe the new bins. */
#ifndef PROF_REPORT_HISTO_RESTREAM_H
#define PROF_REPORT_HISTO_RESTREAM_H
#include "sink/coarsen.h"
#include "stream/tally.h"

/*
 * Send the sorted @tally to @sink. Its samples are in buckets of @width bytes or, if @width is 0,
 * grouped as @by says.
 */
int restream(struct tally *tally, uint64_t width, enum grouping by, struct sink *sink,
	     struct error *err);

#endif
