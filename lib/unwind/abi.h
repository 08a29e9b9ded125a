/* What the unwinder needs to know of a machine's calling convention. */
#ifndef PROF_UNWIND_ABI_H
#define PROF_UNWIND_ABI_H
#include "unwind/rule.h"

struct code;

struct abi {
	uint16_t machine;
	/* DWARF numbers. */
	uint8_t sp, fp, pc;
	uint8_t link; /* where a call leaves the return address; NO_REGISTER for the stack */
	uint32_t general, callee_saved; /* sets of registers */
	/* The possible widths of an address, if a signature may fill the bits above. Ended by 0. */
	const uint8_t *address_bits;
	/* If @pc is in a trampoline of the kernel or the C library, set @rule and return true. */
	bool (*trampoline_rule)(struct code *code, uint64_t pc, struct rule *rule);
	/* The rule for @pc where no table covers it. @exact is false for a return address. */
	struct rule (*untabled_rule)(struct code *code, uint64_t pc, bool exact);
};

extern const struct abi abi_x86_64, abi_aarch64;

/* The rule that follows the frame pointer. Both machines keep the return address just above it. */
static inline struct rule frame_pointer_rule(const struct abi *abi)
{
	return (struct rule){ .kind = RULE_FRAME_POINTER,
			      .cfa_register = abi->fp,
			      .cfa_offset = 16,
			      .return_offset = -8,
			      .n_saved = 1,
			      .saved = { { abi->fp, -16 } } };
}

#endif
