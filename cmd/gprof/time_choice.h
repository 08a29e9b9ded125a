/* Making the struct time_choice that -n, -N, -F and -E ask for. */
#ifndef PROF_GPROF_TIME_CHOICE_H
#define PROF_GPROF_TIME_CHOICE_H
#include "gprof/view.h"

/* @whole is the view by function of the whole profile. */
struct time_choice time_choice_make(const struct view *whole);
void time_choice_free(struct time_choice *time);

#endif
