/* One binary may be named by several paths, as when ranks were symbolized in different places. */
#ifndef PROF_MERGE_SPELLING_H
#define PROF_MERGE_SPELLING_H
#include "stream/tally.h"

/* Give the modules of @tally that have one build id the bytewise first of their paths. */
int unify_spellings(struct tally *tally, struct error *err);

#endif
