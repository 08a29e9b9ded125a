/*
 * The sink at the front of prof-annotate. It cuts the callers and labels off each record, and sends
 * those that have no function yet through a symbolizer. The others go around it, so that a binary
 * is opened only if some function of it is shown.
 */
#ifndef PROF_REPORT_ANNOTATE_INTAKE_H
#define PROF_REPORT_ANNOTATE_INTAKE_H
#include "analysis/selection.h"
#include "symbolize/symbolize.h"

/* Zero it, and fill in the first part. */
struct intake {
	struct selection *selection; /* records whose labels it rejects are dropped */
	struct symbolize_options options;
	/* If not null, it receives the modules of the frames that are cut off. */
	struct strings *caller_modules;

	struct sink sink;
	struct symbolizer *symbolizer;
	bool has_program; /* there is a binary for the main program */
};

/* Returns the sink to feed. @search and @next must outlive it. */
struct sink *intake_start(struct intake *intake, struct search *search, struct sink *next);
/* Call it after the last record. */
int intake_finish(struct intake *intake, struct error *err);
void intake_free(struct intake *intake);

#endif
