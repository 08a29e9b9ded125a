/* Crediting a sample to the nodes and edges of its frames. */
#ifndef PROF_ANALYSIS_CREDIT_H
#define PROF_ANALYSIS_CREDIT_H
#include "analysis/nodes.h"

struct sample {
	const struct record *record;
	struct measure *measure;
	amount_t amount;
	uint32_t part; /* its label or function in the breakdown, or NO_ID */
};

void credit_stack(struct profile *profile, const struct sample *sample);
/* Credit it to @node alone, whatever its frames are. */
void credit_node(struct profile *profile, const struct sample *sample, uint32_t node);

/* Whether frames of one function and module are all the same to @profile. */
static inline bool needs_only_functions(const struct profile *profile)
{
	return profile->options.by == BY_FUNCTION && !profile->options.keep_files;
}

/*
 * profile_node(), for a frame that is likely to be of the node @guess, which may be NO_ID. A
 * function's bins come together, as do its arcs, and stacks share most of their callers.
 */
ALWAYS_INLINE uint32_t node_or_guess(struct profile *profile, const struct frame *frame,
				     uint32_t guess)
{
	if (guess != NO_ID && needs_only_functions(profile)) {
		const struct node *node = &profile->nodes.v[guess];

		if (str_eq(node->name, frame->function) &&
		    str_eq(node_module(profile, node), frame->module))
			return guess;
	}
	return profile_node(profile, frame);
}

static inline bool call_is_dropped(struct profile *profile, const struct frame *caller,
				   const struct frame *callee)
{
	struct arc_filter *dropped = profile->options.dropped;

	return dropped && arc_filter_drops(dropped, caller, callee, &profile->whole_names);
}

#endif
