/* What the calls along each arc cost, for formats that record it. */
#ifndef PROF_ENCODE_ARC_COSTS_H
#define PROF_ENCODE_ARC_COSTS_H
#include "stream/tally.h"

/*
 * For each arc in @tally and each unit of its samples, feed @sink an arc in that unit: the arc's
 * share of its callee's total, as the call graph has it.
 */
int arc_costs_emit(struct tally *tally, struct sink *sink, struct error *err);

#endif
