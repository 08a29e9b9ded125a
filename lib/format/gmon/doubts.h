/* Signs, gathered over all the runs that a program reads, that their histograms mislead. */
#ifndef PROF_FORMAT_GMON_DOUBTS_H
#define PROF_FORMAT_GMON_DOUBTS_H
#include <stdatomic.h>

#include "stream/counters.h"

/* glibc's 16-bit bins wrap in silence. With this many samples, one is half full. */
#define FULL_BIN 0x8000

/* Empty when zeroed. Several threads may add to it at once. */
struct gmon_doubts {
	atomic_size_t runs, short_runs, full_runs;
};

/* Look at one @run, after bins_find_used(). */
void gmon_doubts_add(struct gmon_doubts *doubts, const struct counters *run);

/* Give one warning for each kind of doubt. */
void gmon_doubts_warn(const struct gmon_doubts *doubts, const struct error *err);

#endif
