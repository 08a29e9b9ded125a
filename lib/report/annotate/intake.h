/*
 * The sink at the front of prof-annotate. It cuts the callers and labels off each record, and sends
 * those that have no function yet through a symbolizer. The others go around it, so that a binary
 * is opened only if some function of it is shown.
 */
#ifndef PROF_REPORT_ANNOTATE_INTAKE_H
#define PROF_REPORT_ANNOTATE_INTAKE_H
#include "analysis/selection.h"
#include "symbolize/symbolize.h"

struct intake {
	struct sink sink;
	struct symbolize_options options;
	struct symbolizer *symbolizer;
	struct selection *selection;
	bool has_program; /* there is a binary for the main program */
};

/*
 * It feeds @next the records whose labels @selection admits, with @lines if they need them. The
 * pointers must outlive it.
 */
void intake_init(struct intake *intake, struct search *search, struct selection *selection,
		 bool lines, struct sink *next);
/* Call it after the last record. */
int intake_finish(struct intake *intake, struct error *err);
void intake_free(struct intake *intake);

#endif
