#include "analysis/selection.h"

static bool frame_matches(struct selector *selector, const struct frame *frame, struct str row,
			  struct whole_names *names)
{
	bool by_row = !str_eq(row, frame->function) && selector_matches_row(selector, row);

	return selector_matches(selector, frame, names) || by_row;
}

bool selection_admits_frame(struct selection *selection, const struct frame *frame, struct str row,
			    struct whole_names *whole_names)
{
	bool included = frame_matches(&selection->only, frame, row, whole_names);

	return !frame_matches(&selection->exclude, frame, row, whole_names) &&
	       (included || !selector_has_frames(&selection->only));
}

bool selection_admits_labels(struct selection *selection, const struct record *rec)
{
	bool included = !selection->only.has[PATTERN_LABEL], excluded = false;

	for (size_t i = record_code_depth(rec); i < rec->depth; i++) {
		included |= selector_matches(&selection->only, &rec->frames[i], nullptr);
		excluded |= selector_matches(&selection->exclude, &rec->frames[i], nullptr);
	}
	return included && !excluded;
}

void selection_warn_unmatched(const struct selection *selection, const struct error *err)
{
	patterns_warn_unmatched(&selection->only.patterns, "--only", err);
	patterns_warn_unmatched(&selection->exclude.patterns, "--exclude", err);
}

void selection_free(struct selection *selection)
{
	selector_free(&selection->only);
	selector_free(&selection->exclude);
}
