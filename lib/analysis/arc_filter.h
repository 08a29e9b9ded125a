/* Arcs to leave out of a profile, chosen by the functions at their ends. */
#ifndef PROF_ANALYSIS_ARC_FILTER_H
#define PROF_ANALYSIS_ARC_FILTER_H
#include "sink/selector.h"

struct arc_pattern {
	const char *text;		/* as the user wrote it */
	struct selector caller, callee; /* one with no pattern matches all */
	bool matched;
};

/* Empty when zeroed. */
struct arc_filter {
	VEC(struct arc_pattern) patterns;
	struct arena arena;
};

/*
 * Add "CALLER/CALLEE": two patterns, of which an empty one matches all. Names may hold slashes, so
 * each slash counts as the divider in turn. False if there is none. @text must outlive the filter.
 */
bool arc_filter_add(struct arc_filter *filter, const char *text);
bool arc_filter_drops(struct arc_filter *filter, const struct frame *caller,
		      const struct frame *callee, struct whole_names *whole_names);
/* Warn of each text that dropped no arc. */
void arc_filter_warn_unmatched(const struct arc_filter *filter, const struct error *err);
void arc_filter_free(struct arc_filter *filter);

#endif
