/* Whose time the call graph counts, as -n, -N, -F and -E choose it. */
#ifndef PROF_GPROF_TIME_CHOICE_H
#define PROF_GPROF_TIME_CHOICE_H
#include "gprof/view.h"

/* The arrays go by function. */
struct time_choice {
	bool *needed; /* count only the time under these; NULL if none was asked for */
	bool *barred; /* leave out the time under these */
	/* The share of each function's own time that counts, from 0 to 1, as the arcs estimate it.
	 */
	double *scales;
};

/* @whole is the view by function of the whole profile. */
struct time_choice time_choice_make(const struct view *whole);
void time_choice_free(struct time_choice *time);

#endif
