/* Renaming functions, for --fold-templates and --fold-clones. openmp.c builds on it. */
#ifndef PROF_FILTER_FOLD_H
#define PROF_FILTER_FOLD_H
#include "filter/step.h"

/* What the step makes of the function of @frame. */
struct folded_name folded_name_of(struct filter_step *step, const struct frame *frame);

/* Pass on @rec with its names folded. */
int pass_folded(struct filter_step *step, const struct record *rec, struct error *err);

#endif
