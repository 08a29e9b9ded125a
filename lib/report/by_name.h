/* Putting nodes in the order of node_cmp(), more quickly than by comparing them. */
#ifndef PROF_REPORT_BY_NAME_H
#define PROF_REPORT_BY_NAME_H
#include "analysis/profile.h"
#include "base/sort.h"

/* A sort_level for items that are nodes of @profile. */
bool name_level(const void *profile, struct keyed *items, size_t n, size_t level);

/* All the nodes, in that order. The caller frees them. */
struct keyed *nodes_by_name(const struct profile *profile);

#endif
