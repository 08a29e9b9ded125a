/* Arcs to leave out of a profile, chosen by the names at their ends. */
#ifndef PROF_ANALYSIS_ARC_FILTER_H
#define PROF_ANALYSIS_ARC_FILTER_H
#include "base/mem.h"

/* Empty when zeroed. */
struct arc_filter {
	VEC(struct arc_pattern {
		const char *caller;
		const char *callee;
	})
	patterns;
	struct arena arena;
};

/*
 * Add "CALLER/CALLEE": two patterns as for name_matches(), of which an empty one matches all. Names
 * may hold slashes, so each slash counts as the divider in turn. False if there is none.
 */
bool arc_filter_add(struct arc_filter *filter, const char *text);
bool arc_filter_drops(const struct arc_filter *filter, struct str caller, struct str callee);
void arc_filter_free(struct arc_filter *filter);

#endif
