#include "unwind/expression.h"

#include <dwarf.h>

struct operands {
	uint64_t values[16];
	size_t n;
	bool failed; /* it has overflowed or underflowed */
};

static void push(struct operands *stack, uint64_t value)
{
	if (stack->n < ARRAY_SIZE(stack->values))
		stack->values[stack->n++] = value;
	else
		stack->failed = true;
}

/* The operand that is @depth below the top. */
static uint64_t peek(struct operands *stack, uint64_t depth)
{
	stack->failed |= depth >= stack->n;
	return stack->failed ? 0 : stack->values[stack->n - 1 - depth];
}

static uint64_t pop(struct operands *stack)
{
	uint64_t value = peek(stack, 0);

	stack->n -= !stack->failed;
	return value;
}

/* Apply an operator that takes two operands. False if @atom is not one. */
static bool apply_binary(struct operands *stack, uint8_t atom)
{
	uint64_t b = pop(stack), a = pop(stack);
	int order = COMPARE((int64_t)a, (int64_t)b);

	/* clang-format off */
	switch (atom) {
	case DW_OP_plus:	push(stack, a + b); break;
	case DW_OP_minus:	push(stack, a - b); break;
	case DW_OP_mul:		push(stack, a * b); break;
	case DW_OP_and:		push(stack, a & b); break;
	case DW_OP_or:		push(stack, a | b); break;
	case DW_OP_xor:		push(stack, a ^ b); break;
	case DW_OP_shl:		push(stack, b < 64 ? a << b : 0); break;
	case DW_OP_shr:		push(stack, b < 64 ? a >> b : 0); break;
	case DW_OP_eq:		push(stack, order == 0); break;
	case DW_OP_ne:		push(stack, order != 0); break;
	case DW_OP_lt:		push(stack, order < 0); break;
	case DW_OP_le:		push(stack, order <= 0); break;
	case DW_OP_gt:		push(stack, order > 0); break;
	case DW_OP_ge:		push(stack, order >= 0); break;
	case DW_OP_swap:	push(stack, b); push(stack, a); break;
	default:		return false;
	}
	/* clang-format on */
	return true;
}

static enum walk_status push_register(const struct walk *walk, struct operands *stack,
				      uint64_t number, uint64_t offset)
{
	uint64_t value = walk->pc;
	enum walk_status status =
		number == walk->abi->pc ? WALK_GOING : walk_register(walk, number, &value);

	push(stack, value + offset);
	return status;
}

static enum walk_status apply(const struct walk *walk, struct operands *stack, const Dwarf_Op *op,
			      uint64_t cfa)
{
	enum walk_status status = WALK_GOING;
	uint64_t value = 0;

	switch (op->atom) {
	case DW_OP_breg0 ... DW_OP_breg31:
		return push_register(walk, stack, op->atom - DW_OP_breg0, op->number);
	case DW_OP_bregx:
		return push_register(walk, stack, op->number, op->number2);
	case DW_OP_drop:
		pop(stack);
		return WALK_GOING;
	case DW_OP_lit0 ... DW_OP_lit31:
		value = op->atom - DW_OP_lit0;
		break;
	case DW_OP_const1u ... DW_OP_consts:
		value = op->number;
		break;
	case DW_OP_call_frame_cfa:
		value = cfa;
		break;
	case DW_OP_dup:
	case DW_OP_over:
		value = peek(stack, op->atom == DW_OP_over);
		break;
	case DW_OP_plus_uconst:
		value = pop(stack) + op->number;
		break;
	case DW_OP_deref:
		status = walk_read(walk, pop(stack), &value);
		break;
	default:
		return apply_binary(stack, op->atom) ? WALK_GOING : WALK_BAD_FRAME;
	}
	push(stack, value);
	return status;
}

enum walk_status expression_evaluate(const struct walk *walk, const Dwarf_Op *ops, size_t n,
				     uint64_t cfa, uint64_t *value)
{
	struct operands stack = {};

	for (size_t i = 0; i < n; i++) {
		enum walk_status status = apply(walk, &stack, &ops[i], cfa);

		if (status != WALK_GOING)
			return status;
	}
	*value = pop(&stack);
	return stack.failed ? WALK_BAD_FRAME : WALK_GOING;
}
