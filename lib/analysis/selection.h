/* The patterns of --only and --exclude, and what they say about a row or a record. */
#ifndef PROF_ANALYSIS_SELECTION_H
#define PROF_ANALYSIS_SELECTION_H
#include "sink/selector.h"

/* Empty when zeroed. A label's pattern chooses whole records. */
struct selection {
	struct selector only, exclude;
};

/* These two accept null. */
static inline bool selection_has_frames(const struct selection *selection)
{
	return selection &&
	       (selector_has_frames(&selection->only) || selector_has_frames(&selection->exclude));
}

static inline bool selection_has_labels(const struct selection *selection)
{
	return selection &&
	       (selection->only.has[PATTERN_LABEL] || selection->exclude.has[PATTERN_LABEL]);
}

/* Whether @frame belongs in the report. A pattern may also match @row, the name of its row. */
bool selection_admits_frame(struct selection *selection, const struct frame *frame, struct str row,
			    struct whole_names *whole_names);
bool selection_admits_labels(struct selection *selection, const struct record *rec);

void selection_warn_unmatched(const struct selection *selection, const struct error *err);
void selection_free(struct selection *selection);

#endif
