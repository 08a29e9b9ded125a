/* Applying a rule to a walk. */
#ifndef PROF_UNWIND_STEP_H
#define PROF_UNWIND_STEP_H
#include "unwind/walk.h"

/* Move to the caller of the current frame, by the frame's @rule. */
enum walk_status walk_step(struct walk *walk, const struct rule *rule);

#endif
