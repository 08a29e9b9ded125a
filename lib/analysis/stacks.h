/* Stacks for a profile that has only samples and arcs, for viewers that want stacks. */
#ifndef PROF_ANALYSIS_STACKS_H
#define PROF_ANALYSIS_STACKS_H
#include "stream/tally.h"

/* Whether @tally has calls, and samples that have no stack. */
bool stacks_need_estimate(struct tally *tally);

/*
 * Feed @sink each sample of the sorted @tally, shared among the paths that lead to its function in
 * proportion to their calls. The shares add up to the sample exactly. A cycle is crossed in one
 * step. A sample that has a stack passes as it is.
 *
 * The size is bounded: a share under 1/STACKS_DETAIL of all samples is not split further but goes
 * up one path, and a path is cut after STACKS_DEPTH callers.
 */
int stacks_estimate(struct tally *tally, struct sink *sink, struct error *err);
/* The same, but the stacks replace the entries of @tally, and equal ones are not added. */
int stacks_estimate_in_place(struct tally *tally, struct error *err);

/*
 * As tally_emit(), for a sink that adds up by function. It is quicker, because the neighbouring
 * samples of one function that have no stack come as one record.
 */
int stacks_emit_by_function(struct tally *tally, struct sink *sink, struct error *err);

#define STACKS_DETAIL 20000
#define STACKS_DEPTH 128

#endif
