/*
 * `perf script` calls a real function inlined when its debugging name differs from its symbol, and
 * then names no object. Most such orphans are glibc's, which their names show. Those go to the one
 * library of glibc that their address fits, judged by the rest of the text.
 */
#ifndef PROF_FORMAT_PERF_ORPHANS_H
#define PROF_FORMAT_PERF_ORPHANS_H
#include "format/common/collector.h"

/* The addresses seen in a module. */
struct seen_span {
	uint64_t low, high;
	bool seen;
	bool provisional; /* the module stands for one orphan */
};

/* Zero it before use. */
struct orphans {
	VEC(struct seen_span) spans; /* by module */
};

/* The module for the orphan @function. It may be provisional, until orphans_settle(). */
uint32_t orphans_module(struct orphans *orphans, struct collector *collector, struct str function);
/* Call it for each real frame, orphans too. */
void orphans_observe(struct orphans *orphans, uint32_t module, uint64_t address);
/* After the last sample, move the frames of provisional modules to a library or to "[unknown]". */
void orphans_settle(const struct orphans *orphans, struct collector *collector);
void orphans_free(struct orphans *orphans);

#endif
