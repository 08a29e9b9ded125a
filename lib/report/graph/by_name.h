/* A profile's nodes in the order of node_cmp(), faster than by comparing them. */
#ifndef PROF_REPORT_GRAPH_BY_NAME_H
#define PROF_REPORT_GRAPH_BY_NAME_H
#include "analysis/profile.h"
#include "base/sort.h"

/* Each `item` is the number of a node. The caller frees them. */
struct keyed *nodes_by_name(const struct profile *profile);

#endif
