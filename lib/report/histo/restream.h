/* Samples in their buckets, as a stream whose "#histogram" lines describe the new bins. */
#ifndef PROF_REPORT_HISTO_RESTREAM_H
#define PROF_REPORT_HISTO_RESTREAM_H
#include "analysis/buckets.h"
#include "stream/tally.h"

/* Feed @sink the sorted @tally, which struct buckets filled under @options. */
int restream(struct tally *tally, const struct bucket_options *options, struct sink *sink,
	     struct error *err);

#endif
