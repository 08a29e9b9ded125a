/*
 * How often each instruction of a function ran, from the counts of its blocks.
 *
 * Compilers count only some blocks: one that holds nothing but a "break" has no counter. But what
 * flows into a block also flows out of it, so the other counts follow from the jumps, as in gcov.
 */
#ifndef PROF_REPORT_ANNOTATE_FLOW_H
#define PROF_REPORT_ANNOTATE_FLOW_H
#include "report/annotate/body.h"

/*
 * Set the runs of those of body->ranges for which they are certain, and add to body->blocks the
 * counted blocks that never ran. The ranges must be instructions, with the records placed.
 */
void body_infer_runs(struct body *body);

/*
 * For an optimized function whose locations have their runs: set `is_doubtful` where the code does
 * not prove whether the line ran.
 *
 * An optimizer can work out a test, a sum or a return in advance on some path, and leave no trace
 * that the line ran there. It can also load a call's argument before the branch that leads to the
 * call. Only a call or a store runs exactly when its line does.
 */
void body_doubt_optimized(struct body *body);

#endif
