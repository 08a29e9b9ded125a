#include "unwind/unwind.h"

#include "unwind/rules.h"
#include "unwind/step.h"
#include "unwind/truncations.h"

struct table_unwinder {
	struct unwinder interface;
	VEC(uint64_t) callers;
	struct truncations truncations;
	struct rules rules;
};

static struct table_unwinder *self_of(struct unwinder *unwinder)
{
	return container_of(unwinder, struct table_unwinder, interface);
}

static const struct abi *abi_of(const struct thread_state *thread)
{
	if (thread->machine == abi_x86_64.machine)
		return &abi_x86_64;
	return thread->machine == abi_aarch64.machine ? &abi_aarch64 : nullptr;
}

static uint32_t module_number(struct unwinder *unwinder, const struct module_facts *facts)
{
	return rules_module(&self_of(unwinder)->rules, facts);
}

/*
 * The rule for the pc of @walk, which loses any signature. A recording does not say how wide its
 * addresses are, so the right width is the first that gives an address in the code.
 */
static const struct rule *rule_of_caller(struct rules *rules, struct walk *walk,
					 const struct code_map *map)
{
	for (const uint8_t *bits = walk->abi->address_bits;; bits++) {
		const struct rule *rule = rules_find(rules, walk->abi, map, walk->pc, walk->exact);

		if (rule->kind != RULE_NO_CODE || !*bits)
			return rule;
		walk->pc &= ((uint64_t)1 << *bits) - 1;
	}
}

/* Whether a chain of frame pointers has come to the null that marks the outermost frame. */
static bool chain_ends(const struct walk *walk, const struct rule *callee, const struct rule *rule)
{
	uint64_t fp;

	return callee->kind == RULE_FRAME_POINTER &&
	       (rule->kind == RULE_FRAME_POINTER || rule->kind == RULE_NO_TABLE) &&
	       walk_register(walk, walk->abi->fp, &fp) == WALK_GOING && !fp;
}

static bool is_generated(const struct rule *rule)
{
	return rule->kind == RULE_FRAME_POINTER && rule->module == NO_ID;
}

/*
 * Whether the frame pointer of generated code belongs to a distant caller. By default, Java's
 * compiled methods save it but do not set it. Each then leaves the same value on the stack, just
 * below its return address. One such pair may be stale data in a true frame, so it takes two.
 */
static bool skips_frames(const struct walk *walk, const struct code_map *map)
{
	uint64_t fp, word, address, pairs = 0;
	struct code_location location;

	if (walk_register(walk, walk->abi->fp, &fp) != WALK_GOING)
		return false;
	for (uint64_t at = walk->floor; at + 8 < fp && walk_read(walk, at, &word) == WALK_GOING;
	     at += 8) {
		if (word == fp && walk_read(walk, at + 8, &address) == WALK_GOING &&
		    map->locate(map, address, &location) && location.module == NO_ID &&
		    ++pairs == 2)
			return true;
	}
	return false;
}

/* Collect the callers. *@module is left at the module of the last frame. */
static enum walk_status walk_up(struct table_unwinder *self, struct walk *walk,
				const struct code_map *map, uint32_t *module)
{
	const struct rule *rule = rules_find(&self->rules, walk->abi, map, walk->pc, true);
	/* Nearly every frame takes a word of the stack. This bound stops a table that loops. */
	size_t deepest = walk->stack.len / 8 + 2;

	while (self->callers.n < deepest) {
		enum walk_status status = is_generated(rule) && skips_frames(walk, map)
						  ? WALK_NO_TABLE
						  : walk_step(walk, rule);

		*module = rule->module;
		if (status != WALK_GOING)
			return status;
		if (!walk->pc && rule->kind != RULE_FRAME_POINTER)
			return WALK_FINISHED;

		const struct rule *callee = rule;

		rule = rule_of_caller(&self->rules, walk, map);
		if (rule->kind == RULE_NO_CODE)
			return callee->kind == RULE_FRAME_POINTER ? WALK_NO_TABLE : WALK_BAD_FRAME;
		/* No call precedes the pc of an interrupted frame, or of a signal trampoline. */
		vec_add(&self->callers, walk->pc + (walk->exact || rule->signal));
		if (chain_ends(walk, callee, rule))
			return WALK_FINISHED;
	}
	return WALK_BAD_FRAME;
}

static struct unwound_stack unwind(struct unwinder *unwinder, const struct thread_state *thread,
				   const struct code_map *map)
{
	struct table_unwinder *self = self_of(unwinder);
	const struct abi *abi = abi_of(thread);
	enum walk_status status = WALK_BAD_MACHINE;
	uint32_t module = NO_ID;

	self->callers.n = 0;
	if (abi) {
		struct walk walk;

		walk_start(&walk, abi, thread);
		status = walk_up(self, &walk, map, &module);
	}
	truncations_count(&self->truncations, status, module);
	return (struct unwound_stack){ self->callers.v, self->callers.n, status != WALK_FINISHED };
}

static uint64_t leaf_caller(struct unwinder *unwinder, const struct thread_state *thread,
			    const struct code_map *map)
{
	struct rules *rules = &self_of(unwinder)->rules;
	const struct abi *abi = abi_of(thread);
	struct walk walk;

	if (!abi || abi->link == NO_REGISTER ||
	    !rules_find(rules, abi, map, thread->pc, true)->return_in_link)
		return 0;
	walk_start(&walk, abi, thread);
	walk.exact = false;
	if (walk_register(&walk, abi->link, &walk.pc) != WALK_GOING)
		return 0;
	return rule_of_caller(rules, &walk, map)->kind == RULE_NO_CODE ? 0 : walk.pc;
}

static int finish(struct unwinder *unwinder, const char *path, const char *copy_advice,
		  struct error *err)
{
	struct table_unwinder *self = self_of(unwinder);

	if (self->rules.failure.text[0])
		return error_set(err, "%s", self->rules.failure.text);
	truncations_warn(&self->truncations, self->rules.modules.v, path, copy_advice, err);
	truncations_free(&self->truncations);
	rules_forget_maps(&self->rules);
	return 0;
}

struct unwinder *unwinder_create(struct search *search)
{
	struct table_unwinder *self = mem_zero(1, sizeof(*self));

	self->interface = (struct unwinder){ .module = module_number,
					     .unwind = unwind,
					     .leaf_caller = leaf_caller,
					     .finish = finish };
	self->rules.search = search;
	return &self->interface;
}

void unwinder_destroy(struct unwinder *unwinder)
{
	if (!unwinder)
		return;

	struct table_unwinder *self = self_of(unwinder);

	vec_free(&self->callers);
	truncations_free(&self->truncations);
	rules_free(&self->rules);
	free(self);
}
