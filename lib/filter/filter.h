/*
 * Keeping, cutting and renaming stacks. A filter is a chain of steps, each of which is a sink, and
 * any program can put one in front of its own sink. prof-filter(1) defines what each step does.
 *
 * A sample that has a stack passes through at once. The callers of any other sample are known only
 * from the arcs, which may come last, so a step holds such records until filter_finish().
 */
#ifndef PROF_FILTER_FILTER_H
#define PROF_FILTER_FILTER_H
#include "base/mem.h"
#include "name/pattern.h"
#include "stream/record.h"

enum filter_kind {
	/* These take patterns. */
	FILTER_FOCUS,
	FILTER_IGNORE,
	FILTER_FROM,
	FILTER_HIDE,
	FILTER_SHOW,
	/* These take none. */
	FILTER_REVERSE,
	FILTER_COLLAPSE_RECURSION,
	FILTER_FOLD_CLONES,
	FILTER_FOLD_TEMPLATES,
	FILTER_KINDS,
};

/* Empty when zeroed, and then it passes everything. */
struct filter {
	VEC(struct filter_step *) steps;
};

/*
 * Add a step at the end. It matches whatever any of the @n @patterns does, and they must outlive
 * the filter. Fails for a label's pattern in a step that takes out frames.
 */
int filter_add(struct filter *filter, enum filter_kind kind, const char *const *patterns, size_t n,
	       struct error *err);

/* Put the steps in front of @next, and return the sink to feed. */
struct sink *filter_open(struct filter *filter, struct sink *next);

/* Call it after the last record. It passes on what was held, and warns of unmatched patterns. */
int filter_finish(struct filter *filter, struct error *err);

void filter_free(struct filter *filter);

#endif
