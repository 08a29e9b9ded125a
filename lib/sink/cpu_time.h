/* Adding up a profile's CPU time where it goes by several names. stream/clocks.h has the rule. */
#ifndef PROF_SINK_CPU_TIME_H
#define PROF_SINK_CPU_TIME_H
#include "stream/tally.h"

/* Make @sink pass records on to @next, with all samples of CPU time in nanoseconds. */
void cpu_time_sink_init(struct sink *sink, struct sink *next);

/* If @tally has CPU time under more than one name, restate it so. Call it before tally_sort(). */
int tally_unify_cpu_time(struct tally *tally, struct error *err);

#endif
