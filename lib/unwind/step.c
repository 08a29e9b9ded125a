#include "unwind/step.h"

#include <dwarf.h>

#include "unwind/expression.h"

/* How far below the stack pointer a function may keep data on x86-64. */
#define RED_ZONE 128
#define FETCH_AHEAD 1024

/*
 * The copy is seldom in the cache, and the place of each return address depends on the one before.
 * Without this the walk would wait for memory at every frame.
 */
static void fetch_ahead(struct walk *walk)
{
	size_t here = MIN(walk->floor - walk->stack_address, walk->stack.len);
	size_t end = MIN(here + FETCH_AHEAD, walk->stack.len), at = MAX(walk->fetched, here);

	for (; at < end; at += CACHE_LINE)
		prefetch(walk->stack.p + at);
	walk->fetched = at;
}

static void set_register(struct walk *walk, unsigned number, uint64_t value)
{
	walk->registers[number] = value;
	walk->known |= 1U << number;
}

/*
 * In an epilogue, gcc's tables still give the place of a register that has been popped. That place
 * is just below the copy, and the register already has the caller's value.
 */
static bool was_popped(const struct walk *walk, uint64_t address)
{
	return walk->stack_address - address - 1 < RED_ZONE;
}

static void restore_register(struct walk *walk, unsigned number, uint64_t address)
{
	uint64_t value;

	if (walk_read(walk, address, &value) == WALK_GOING)
		set_register(walk, number, value);
	else if (!was_popped(walk, address))
		walk->known &= ~(1U << number);
}

/*
 * On AArch64 a frame pointer does not tell where the frame ends, so the stack pointer is lost in
 * the caller. If the caller keeps a frame pointer too, the place where it saved the old one gives
 * its CFA.
 */
static enum walk_status cfa_from_frame_pointer(const struct walk *walk, const struct rule *rule,
					       uint64_t *cfa)
{
	const struct abi *abi = walk->abi;

	for (size_t i = 0; rule->cfa_register == abi->sp && i < rule->n_saved; i++) {
		const struct saved_register *saved = &rule->saved[i];

		if (saved->number == abi->fp && (int64_t)saved->offset + 8 == rule->return_offset &&
		    walk_register(walk, abi->fp, cfa) == WALK_GOING) {
			*cfa -= (uint64_t)saved->offset;
			return WALK_GOING;
		}
	}
	return WALK_BAD_FRAME;
}

static enum walk_status step_by_offsets(struct walk *walk, const struct rule *rule)
{
	const struct abi *abi = walk->abi;
	uint64_t cfa;
	enum walk_status status = walk_register(walk, rule->cfa_register, &cfa);

	if (status == WALK_GOING)
		cfa += (uint64_t)rule->cfa_offset;
	else if ((status = cfa_from_frame_pointer(walk, rule, &cfa)) != WALK_GOING)
		return status;
	status = rule->return_in_link
			 ? walk_register(walk, abi->link, &walk->pc)
			 : walk_read(walk, cfa + (uint64_t)rule->return_offset, &walk->pc);
	if (status != WALK_GOING)
		return status;
	if (cfa < walk->floor + !rule->return_in_link)
		return WALK_BAD_FRAME;
	walk->known &= abi->callee_saved;
	for (size_t i = 0; i < rule->n_saved; i++)
		restore_register(walk, rule->saved[i].number,
				 cfa + (uint64_t)rule->saved[i].offset);
	set_register(walk, abi->sp, walk->floor = cfa);
	return WALK_GOING;
}

static enum walk_status step_by_frame_pointer(struct walk *walk, const struct rule *rule)
{
	const struct abi *abi = walk->abi;
	uint64_t fp;

	if (walk_register(walk, abi->fp, &fp) != WALK_GOING || fp % 8 || fp < walk->floor)
		return WALK_NO_TABLE;

	enum walk_status status = step_by_offsets(walk, rule);

	/* Nothing says where the function saved its other registers. */
	walk->known &= 1U << abi->fp | (abi->link == NO_REGISTER ? 1U << abi->sp : 0);
	return status == WALK_GOING || status == WALK_SHORT_COPY ? status : WALK_NO_TABLE;
}

/* The caller's value of the register @number, in the frame of @walk, whose CFA is @cfa. */
static enum walk_status caller_value(const struct walk *walk, Dwarf_Frame *frame, int number,
				     uint64_t cfa, uint64_t *value)
{
	Dwarf_Op room[3], *ops;
	size_t n;

	if (dwarf_frame_register(frame, number, room, &ops, &n) < 0)
		return WALK_BAD_FRAME;
	if (!n && number == walk->abi->sp) {
		*value = cfa;
		return WALK_GOING;
	}
	if (!n)
		return walk_register(walk, (uint64_t)number, value);
	if (n == 1 && ops->atom == DW_OP_regx)
		return walk_register(walk, ops->number, value);

	bool in_memory = ops[n - 1].atom != DW_OP_stack_value;
	enum walk_status status = expression_evaluate(walk, ops, n - !in_memory, cfa, value);

	if (status != WALK_GOING || !in_memory)
		return status;
	if (was_popped(walk, *value))
		return walk_register(walk, (uint64_t)number, value);
	return walk_read(walk, *value, value);
}

static enum walk_status step_by_expressions(struct walk *walk, const struct rule *rule)
{
	const struct walk callee = *walk;
	const struct abi *abi = walk->abi;
	int return_column = dwarf_frame_info(rule->frame, nullptr, nullptr, nullptr);
	uint64_t cfa, value;
	Dwarf_Op *ops;
	size_t n;

	if (dwarf_frame_cfa(rule->frame, &ops, &n) < 0)
		return WALK_BAD_FRAME;

	enum walk_status status = expression_evaluate(&callee, ops, n, 0, &cfa);

	if (status == WALK_GOING)
		status = caller_value(&callee, rule->frame, return_column, cfa, &walk->pc);
	if (status != WALK_GOING)
		return status;
	walk->known = 0;
	for (uint32_t rest = rule->signal ? abi->general : abi->callee_saved | 1U << abi->sp; rest;
	     rest &= rest - 1) {
		int number = __builtin_ctz(rest);

		if (caller_value(&callee, rule->frame, number, cfa, &value) == WALK_GOING)
			set_register(walk, (unsigned)number, value);
	}
	return walk_register(walk, abi->sp, &walk->floor);
}

static enum walk_status step_by_sigcontext(struct walk *walk, const struct rule *rule)
{
	uint64_t saved;

	if (walk_register(walk, rule->cfa_register, &saved) != WALK_GOING)
		return WALK_BAD_FRAME;
	saved += (uint64_t)rule->cfa_offset;
	for (unsigned number = 0; number < UNWIND_REGISTERS; number++, saved += 8)
		restore_register(walk, number, saved);
	walk->floor = walk->registers[walk->abi->sp];
	return walk_read(walk, saved, &walk->pc);
}

enum walk_status walk_step(struct walk *walk, const struct rule *rule)
{
	fetch_ahead(walk);
	walk->exact = rule->signal;
	switch (rule->kind) {
	case RULE_OFFSETS:
		return step_by_offsets(walk, rule);
	case RULE_FRAME_POINTER:
		return step_by_frame_pointer(walk, rule);
	case RULE_EXPRESSIONS:
		return step_by_expressions(walk, rule);
	case RULE_SIGCONTEXT:
		return step_by_sigcontext(walk, rule);
	case RULE_OUTERMOST:
		return WALK_FINISHED;
	case RULE_NO_TABLE:
		return WALK_NO_TABLE;
	case RULE_NO_BINARY:
		return WALK_NO_BINARY;
	default:
		return WALK_BAD_FRAME;
	}
}
