/* Finding the edge between two nodes. */
#ifndef PROF_ANALYSIS_EDGES_H
#define PROF_ANALYSIS_EDGES_H
#include "analysis/model.h"

/* The number of the edge between two nodes, which is added if it is new. */
uint32_t profile_edge(struct profile *profile, uint32_t caller, uint32_t callee);

#endif
