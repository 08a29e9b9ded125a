/* The patterns of --only and --exclude, and what they say about a row or a record. */
#ifndef PROF_ANALYSIS_SELECTION_H
#define PROF_ANALYSIS_SELECTION_H
#include "base/output.h"
#include "name/pattern.h"
#include "stream/record.h"
#include "stream/whole_names.h"

/* Empty when zeroed. */
struct selection {
	struct patterns only, exclude;		     /* for functions, modules and files */
	struct patterns only_labels, exclude_labels; /* for whole records */
	struct strings questions;		     /* each is answered once */
	VEC(uint8_t) answers;
	struct output question;
};

/* @pattern must outlive the selection. */
void selection_add(struct selection *selection, const char *pattern, bool exclude);

/* These two accept NULL. */
static inline bool selection_has_frames(const struct selection *selection)
{
	return selection && (selection->only.list.n || selection->exclude.list.n);
}

static inline bool selection_has_labels(const struct selection *selection)
{
	return selection && (selection->only_labels.list.n || selection->exclude_labels.list.n);
}

/* Whether @frame belongs in the report. A pattern may also match @row, the name of its row. */
bool selection_admits_frame(struct selection *selection, const struct frame *frame, struct str row,
			    struct whole_names *whole_names);
bool selection_admits_labels(struct selection *selection, const struct record *rec);

/* What patterns are held against, for a frame that is no label. */
struct pattern_target frame_target(const struct frame *frame, struct whole_names *whole_names);
/* Append the texts that patterns look at, as a key under which to remember an answer. */
void frame_put_names(const struct frame *frame, struct output *key);

/* Whether one of @patterns matches @target, or else a function's pattern matches @row as a path. */
bool patterns_match_row(struct patterns *patterns, const struct pattern_target *target,
			struct str row);

void selection_warn_unmatched(const struct selection *selection, const struct error *err);
void selection_free(struct selection *selection);

#endif
