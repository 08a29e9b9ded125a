/* What fold.c and openmp.c share. */
#ifndef PROF_FILTER_FOLD_H
#define PROF_FILTER_FOLD_H
#include "filter/step.h"

/* What the step makes of the function of @frame. */
struct folded_name folded_name_of(struct filter_step *step, const struct frame *frame);

/* Pass on @rec with its names folded. */
int pass_folded(struct filter_step *step, const struct record *rec, struct error *err);

/* The same for a sample with a stack, but one from an OpenMP worker thread is held. */
int openmp_take(struct filter_step *step, const struct record *rec, struct error *err);

#endif
