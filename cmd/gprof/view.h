/* A dataset as one report sees it: added up by function or by line, and under its printed names. */
#ifndef PROF_GPROF_VIEW_H
#define PROF_GPROF_VIEW_H
#include "analysis/profile.h"
#include "gprof/dataset.h"

struct view {
	/* Set these first, and zero the rest. The arrays go by function, and may be NULL. */
	struct dataset *data;
	const struct request *request;
	struct profile_options options;
	const bool *kept;     /* the others become one function with no lines, which is not shown */
	const double *scales; /* what the samples without stacks are multiplied by */
	/* With `scales`: these choose among the stacks, as gprof/time_choice.h describes. */
	const bool *needed, *barred;

	struct profile profile;
	struct names printed; /* the functions' names in the report, numbered as in the dataset */
};

/* Make view->profile, which is empty. Free @view in any case. */
void view_init(struct view *view);
/* Add the dataset's records, unless they have bypassed it into this view, and finish the profile.
 */
int view_fill(struct view *view, struct error *err);
void view_free(struct view *view);

/* The function that a node of the profile is or lies in, or NO_ID. */
uint32_t view_function(const struct view *view, size_t node);

/* Whether that function is set in @functions, which may be NULL. */
bool view_node_is_in(const struct view *view, size_t node, const bool *functions);

#endif
