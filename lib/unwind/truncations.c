#include "unwind/truncations.h"

#define CAUSES_SHOWN 3
/* Nearly every recording has a few stacks that were caught in start-up code without tables. */
#define QUIET_BELOW_PERCENT 0.5

void truncations_count(struct truncations *truncations, enum walk_status status, uint32_t module)
{
	truncations->stacks++;
	if (status == WALK_FINISHED)
		return;
	if (status != WALK_NO_BINARY && status != WALK_NO_TABLE)
		module = NO_ID;

	uint32_t id = pairs_add(&truncations->keys, status, module);

	if (id == truncations->causes.n)
		vec_add(&truncations->causes, (struct truncation_cause){ status, module, 0 });
	truncations->causes.v[id].stacks++;
	truncations->truncated++;
}

static int most_first(const void *left, const void *right)
{
	const struct truncation_cause *a = left, *b = right;

	if (a->stacks != b->stacks)
		return COMPARE(b->stacks, a->stacks);
	return a->status != b->status ? COMPARE(a->status, b->status)
				      : COMPARE(a->module, b->module);
}

static const char *describe(const struct truncation_cause *cause,
			    const struct unwind_module *modules, const char *copy_advice,
			    struct arena *arena)
{
	const char *name =
		cause->module == NO_ID ? "generated code" : modules[cause->module].facts.path.p;

	switch (cause->status) {
	case WALK_SHORT_COPY:
		return arena_printf(arena, "the copy of the stack is too small (%s)", copy_advice)
			.p;
	case WALK_NO_BINARY:
		return arena_printf(arena,
				    modules[cause->module].other_build
					    ? "%s is another build (%s)"
					    : "the binary of %s is missing (%s)",
				    name, modules[cause->module].why_missing)
			.p;
	case WALK_NO_TABLE:
		return arena_printf(arena, "%s has no unwind table or frame pointer there%s", name,
				    cause->module == NO_ID
					    ? " (Java needs -XX:+PreserveFramePointer)"
					    : "")
			.p;
	case WALK_OTHER_STACK:
		return "the callers are on another stack";
	case WALK_BAD_MACHINE:
		return "only x86-64 and AArch64 can be unwound";
	default:
		return "the unwind tables lead to no caller";
	}
}

static double percent(const struct truncations *truncations, uint64_t stacks)
{
	return 100.0 * (double)stacks / (double)truncations->stacks;
}

void truncations_warn(struct truncations *truncations, const struct unwind_module *modules,
		      const char *path, const char *copy_advice, const struct error *err)
{
	struct arena arena = {};
	const char *text = "";

	if (!truncations->truncated ||
	    percent(truncations, truncations->truncated) < QUIET_BELOW_PERCENT)
		return;
	vec_sort(&truncations->causes, most_first);
	for (size_t i = 0; i < MIN(truncations->causes.n, CAUSES_SHOWN); i++) {
		const struct truncation_cause *cause = &truncations->causes.v[i];
		const char *why = describe(cause, modules, copy_advice, &arena);

		if (truncations->causes.n == 1)
			text = why;
		else
			text = arena_printf(&arena, "%s%sin %.1f%%, %s", text, i ? "; " : "",
					    percent(truncations, cause->stacks), why)
				       .p;
	}
	error_warn(err, "%s: %.1f%% of the stacks are truncated: %s", path,
		   percent(truncations, truncations->truncated), text);
	arena_free(&arena);
}

void truncations_free(struct truncations *truncations)
{
	pairs_free(&truncations->keys);
	vec_free(&truncations->causes);
	*truncations = (struct truncations){};
}
