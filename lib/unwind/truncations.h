/* Counting the stacks that could not be finished, by cause, and telling the user. */
#ifndef PROF_UNWIND_TRUNCATIONS_H
#define PROF_UNWIND_TRUNCATIONS_H
#include "unwind/rules.h"
#include "unwind/walk.h"

/* Empty when zeroed. */
struct truncations {
	uint64_t stacks, truncated;
	struct pairs keys;
	VEC(struct truncation_cause {
		enum walk_status status;
		uint32_t module;
		uint64_t stacks;
	})
	causes;
};

/* Count a stack whose walk ended with @status, in @module or NO_ID. */
void truncations_count(struct truncations *truncations, enum walk_status status, uint32_t module);

/* Warn in one line of the share that was truncated and of its main causes, if it matters. */
void truncations_warn(struct truncations *truncations, const struct unwind_module *modules,
		      const char *path, const char *copy_advice, const struct error *err);

/* It is empty afterwards. */
void truncations_free(struct truncations *truncations);

#endif
