/* What the calls along each arc cost, for formats that record it. */
#ifndef PROF_ENCODE_ARC_COSTS_H
#define PROF_ENCODE_ARC_COSTS_H
#include "stream/tally.h"

/*
 * For each arc in the sorted @tally and each unit of its samples, append an arc in that unit. Its
 * count is the arc's share of its callee's total, as the call graph has it.
 */
int arc_costs_append(struct tally *tally, struct error *err);

#endif
