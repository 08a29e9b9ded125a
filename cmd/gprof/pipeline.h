/* Running the programs that stand beside this one, joined by pipes. */
#ifndef PROF_GPROF_PIPELINE_H
#define PROF_GPROF_PIPELINE_H
#include <sys/types.h>

#include "base/table.h"

/* Empty when zeroed. It borrows its words. */
struct pipeline {
	VEC(const char *) words; /* each stage's, and then NULL */
	VEC(size_t) stages;	 /* where each starts */
	VEC(pid_t) running;
	int messages; /* their standard error, while any is running */
};

void pipeline_stage(struct pipeline *pipeline, const char *program);
/* Give the last stage an argument. */
void pipeline_word(struct pipeline *pipeline, const char *word);

/* Start it, from @in to @out. Wait for it even if this fails. */
int pipeline_start(struct pipeline *pipeline, int in, int out, struct error *err);

/*
 * Wait for it and free it. Its messages are passed on, but for those that are in @said already. If
 * a stage fails so does this: with @err untouched if the stage has said why itself, and with
 * err->code EPIPE if its output was closed.
 */
int pipeline_wait(struct pipeline *pipeline, struct names *said, struct error *err);

/* Both of those. */
int pipeline_execute(struct pipeline *pipeline, int in, int out, struct names *said,
		     struct error *err);

#endif
