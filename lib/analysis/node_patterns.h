/* Holding patterns against the nodes of a profile, once all its whole names have come. */
#ifndef PROF_ANALYSIS_NODE_PATTERNS_H
#define PROF_ANALYSIS_NODE_PATTERNS_H
#include "analysis/model.h"

/* Inlining gives a function lines in several files. This says which must match a file's pattern. */
enum file_match {
	ANY_FILE,
	EVERY_FILE,
};

/* By node: whether one of @patterns matches it. The caller frees the result. */
bool *profile_match(struct profile *profile, struct patterns *patterns, enum file_match files);
/* Set `hidden` and `excluded` of each node. profile_finish() does so for options.selection. */
void profile_select(struct profile *profile, struct selection *selection);

#endif
