/*
 * --collapse-recursion. Where a run of functions is followed at once by the same run, one of the
 * two goes: "a b b b c" becomes "a b c", and "a b a b c" becomes "a b c". No function leaves the
 * stack and no call is invented, so all self and total times stay as they were.
 */
#include "filter/step.h"

enum {
	LONGEST_RUN = 64,
};

static bool same_function(const struct frame *a, const struct frame *b)
{
	return frames_share_function(a, b) && !str_eq(a->function, UNKNOWN_FUNCTION);
}

/* The length of the shortest run that stands twice at the end of the @n frames, or 0. */
static size_t repeated_run(const struct frame *frames, const size_t *kept, size_t n)
{
	for (size_t length = 1; length <= MIN(n / 2, LONGEST_RUN); length++) {
		size_t i = n - 1;

		while (i >= n - length &&
		       same_function(&frames[kept[i]], &frames[kept[i - length]]))
			i--;
		if (i < n - length)
			return length;
	}
	return 0;
}

int recursion_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	size_t depth = editable_depth(rec), n = 0;

	if (rec->kind != RECORD_SAMPLE || depth == 1)
		return step_pass(step, rec, err);

	size_t *kept = mem_resize(nullptr, depth, sizeof(*kept));
	bool *keep = editor_flags(&step->editor, rec);

	/* The innermost run is the one to stay, as it has the sampled line. */
	for (size_t i = 0; i < depth; i++) {
		kept[n++] = i;
		keep[i] = true;
		for (size_t length = repeated_run(rec->frames, kept, n); length; length--)
			keep[kept[--n]] = false;
	}
	free(kept);
	if (n == depth)
		return step_pass(step, rec, err);

	struct record collapsed = editor_apply(&step->editor, rec);

	return step_pass(step, &collapsed, err);
}
