/* A dataset as one report sees it: added up by function or by line, and under its printed names. */
#ifndef PROF_GPROF_VIEW_H
#define PROF_GPROF_VIEW_H
#include "analysis/profile.h"
#include "gprof/dataset.h"

/* Whose time the call graph counts. The arrays go by function. */
struct time_choice {
	bool *included; /* count only the time under these; null if none was asked for */
	bool *excluded; /* leave out the time under these */
	double *shares; /* the share of its own time that counts, as the arcs estimate it */
};

/* That share for @function, which may be NO_ID. */
static inline double time_share(const struct time_choice *time, uint32_t function)
{
	return function != NO_ID ? time->shares[function] : !time->included;
}

struct view {
	/* Set these first, and zero the rest. */
	struct dataset *data;
	const struct request *request;
	struct profile_options options;
	/* By function, or null for all. The others become one hidden function with no lines. */
	const bool *kept;
	const struct time_choice *time; /* Null if all time counts */

	struct profile profile;
	struct strings printed; /* the functions' names in the report, numbered as in the dataset */
};

/* Make view->profile, which is empty. Free @view in any case. */
void view_init(struct view *view);
/* Add the dataset's records, unless the view was fed them directly, and finish the profile. */
int view_fill(struct view *view, struct error *err);
void view_free(struct view *view);

/* The function that a node of the profile is or lies in, or NO_ID. */
uint32_t view_function(const struct view *view, size_t node);

/* Whether that function is set in @functions, which may be null. */
bool view_node_is_in(const struct view *view, size_t node, const bool *functions);

#endif
