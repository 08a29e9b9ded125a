/* One binary can have several paths, as when ranks were symbolized in different directories. */
#ifndef PROF_MERGE_MODULE_ALIASES_H
#define PROF_MERGE_MODULE_ALIASES_H
#include "stream/tally.h"

/* Give the modules of @tally that share a build id one path: the first in bytewise order. */
int merge_module_aliases(struct tally *tally, struct error *err);

#endif
