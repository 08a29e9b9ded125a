/*
 * Which nodes of two profiles stand for the same code, though they are of different builds.
 *
 * Modules and source files match by the longest end of their paths that only one of each profile
 * has. Modules that are left over match if they have most of their functions in common.
 */
#ifndef PROF_ANALYSIS_MATCH_H
#define PROF_ANALYSIS_MATCH_H
#include "analysis/profile.h"

/* The two profiles of a comparison, as indexes. */
enum side {
	OLD,
	NEW,
	SIDES,
};

/* A node's number in each profile, or NO_ID. */
struct match {
	uint32_t node[SIDES];
};

/*
 * Pair the nodes of two @profiles that have equal options. Each node but a hidden twin is in one of
 * the *@n matches, which the caller frees.
 */
struct match *match_nodes(const struct profile profiles[static SIDES], size_t *n);

#endif
