/* Running the programs that stand beside this one, joined by pipes. */
#ifndef PROF_GPROF_PIPELINE_H
#define PROF_GPROF_PIPELINE_H
#include "base/mem.h"

/* Empty when zeroed. It borrows its words. */
struct pipeline {
	VEC(const char *) words; /* each stage's, and then NULL */
	VEC(size_t) stages;	 /* where each starts */
};

void pipeline_stage(struct pipeline *pipeline, const char *program);
/* Give the last stage an argument. */
void pipeline_word(struct pipeline *pipeline, const char *word);

void pipeline_free(struct pipeline *pipeline);

/*
 * Run it from @in to @out, wait for it and free it. If a stage fails so does this, with empty text
 * in @err if the stage has said why itself, and with err->code EPIPE if @out was closed.
 */
int pipeline_run(struct pipeline *pipeline, int in, int out, struct error *err);

#endif
