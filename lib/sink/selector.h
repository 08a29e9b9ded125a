/*
 * Patterns held against the frames of a stream. A function is matched by its whole name, which the
 * stream's facts give. Each distinct name is matched once. Empty when zeroed.
 */
#ifndef PROF_SINK_SELECTOR_H
#define PROF_SINK_SELECTOR_H
#include "name/pattern.h"
#include "stream/record.h"
#include "stream/whole_names.h"

/* The patterns of one kind, and their answer for each text that was met. */
struct selector_part {
	struct patterns patterns;
	struct strings texts;
	VEC(uint8_t) answers;
};

struct selector {
	struct selector_part parts[PATTERN_LABEL + 1];
	struct whole_names whole_names;
	bool is_waiting; /* set it while more facts may come; see selector_match_record() */
	VEC(bool) matches;
	VEC(char) scratch;
};

/* @pattern must outlive the selector. */
void selector_add(struct selector *selector, const char *pattern);
/* Give it every fact of the stream. */
void selector_take_fact(struct selector *selector, const struct fact *fact);

/* Whether any pattern matches @frame, which may be a label. */
bool selector_matches(struct selector *selector, const struct frame *frame);

/*
 * The same for each frame of @rec. The result lasts until the next call. While `is_waiting`, it is
 * NULL if a frame's whole name has not come yet, as when sort has put the "#name" lines last.
 * @before is NULL, or the record of the last call if that succeeded and both are of one batch.
 */
const bool *selector_match_record(struct selector *selector, const struct record *rec,
				  const struct record *before);

/* Warn of the patterns of @option that matched nothing, and of whole names that never came. */
void selector_warn(const struct selector *selector, const char *option, const struct error *err);
void selector_free(struct selector *selector);

#endif
