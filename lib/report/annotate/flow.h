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

/* Whether the instruction @range calls a function or writes memory, as far as its text shows. */
bool range_has_effect(const struct code_range *range);

#endif
