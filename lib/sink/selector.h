/* Patterns held against the frames of a stream. Each distinct name is matched only once. */
#ifndef PROF_SINK_SELECTOR_H
#define PROF_SINK_SELECTOR_H
#include "name/pattern.h"
#include "stream/record.h"
#include "stream/whole_names.h"

/* The answer for each text that was met. */
struct selector_answers {
	struct strings texts;
	VEC(uint8_t) list;
};

/* Empty when zeroed. */
struct selector {
	struct patterns patterns;
	bool has[PATTERN_LABEL + 1]; /* by kind of pattern */
	struct selector_answers answers[PATTERN_LABEL + 1], rows;
	bool is_waiting; /* set it while more facts may come; see selector_match_record() */
	VEC(bool) matches;
	VEC(char) scratch;
};

/* @pattern must outlive the selector. */
void selector_add(struct selector *selector, const char *pattern);

/* Whether it has patterns for functions, modules or files. */
static inline bool selector_has_frames(const struct selector *selector)
{
	return selector->has[PATTERN_FUNCTION] || selector->has[PATTERN_MODULE] ||
	       selector->has[PATTERN_FILE];
}

/* Whether any pattern matches @frame, which may be a label. A function goes by its whole name. */
bool selector_matches(struct selector *selector, const struct frame *frame,
		      struct whole_names *names);
/*
 * The same for each frame of @rec. The result lasts until the next call. While `is_waiting`, it is
 * null if a frame's whole name has not come yet, as when sort has put the "#name" lines last.
 * @before is null, or the record of the last call if that succeeded.
 */
const bool *selector_match_record(struct selector *selector, const struct record *rec,
				  const struct record *before, struct whole_names *names);
/* Whether a function's pattern matches @row, the name of a row such as "a.c:12". */
bool selector_matches_row(struct selector *selector, struct str row);

void selector_free(struct selector *selector);

#endif
