/*
 * Comparing builds in which only one tells namesakes apart. A function from a header may be
 * "leaf [a.c]" and "leaf [b.c]" in one build, and plain "leaf" in another that inlines it.
 */
#ifndef PROF_NAME_NAMESAKES_H
#define PROF_NAME_NAMESAKES_H
#include "base/table.h"

/* Add to @joined each name that one of the two sets of @names has bare, and only the other with a
 * file. */
void namesakes_find(const struct strings names[static 2], struct strings *joined);

/* @name without its file if that makes it one of @joined; otherwise @name. */
struct str namesakes_join(const struct strings *joined, struct str name);

#endif
