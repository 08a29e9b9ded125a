/*
 * The units that measure time.
 *
 * Profilers name CPU time in several ways: gmon files in seconds, pprof in nanoseconds, and perf
 * after its cpu-clock event. Where one profile has several of these, they are added as nanoseconds.
 * task-clock and events such as cpu-clock:u are clocks too, but stay apart, because perf can record
 * them beside cpu-clock and the same time would count twice.
 */
#ifndef PROF_STREAM_CLOCKS_H
#define PROF_STREAM_CLOCKS_H
#include "stream/count.h"

#define NANOSECONDS_PER_SECOND 1000000000
#define CPU_TIME_UNIT STR("nanoseconds")

/* How many nanoseconds one of the unit called @name lasts. 0 if it is no clock. */
uint64_t clock_nanoseconds(struct str name);

bool unit_is_cpu_time(struct str name);

/* Whether samples in the units of these names are added: they are equal, or both CPU time. */
bool units_add_up(struct str a, struct str b);

/* Restate *@unit in nanoseconds if it is CPU time. Fails if its period is beyond 2^64-1 of them. */
int unit_to_nanoseconds(struct unit *unit, struct error *err);

#endif
