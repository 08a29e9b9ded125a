/* The calling convention for AArch64, and the rules for its code that has no table. */
#include "base/cursor.h"
#include "unwind/abi.h"
#include "unwind/code.h"

enum {
	X19 = 19,
	X29 = 29,
	X30 = 30,
	SP = 31,
	PC = 32
};

#define RET 0xd65f03c0
/* "add x29, sp, #N" for any N, which for 0 is "mov x29, sp". */
#define IS_SET_FP(word) (((word) & 0xffc003ff) == 0x910003fd)
/* Hints, such as nop, bti and paciasp, leave the stack as it is. */
#define IS_HINT(word) (((word) & 0xfffff01f) == 0xd503201f)
/* "mov x8, #__NR_rt_sigreturn; svc #0" */
#define SIGRETURN STR("\x68\x11\x80\xd2\x01\x00\x00\xd4")
/* In a signal frame, x0 follows the siginfo, the head of the ucontext, and the fault's address. */
#define SIGNAL_REGISTERS_OFFSET (128 + 176 + 8)
#define PLT_HEADER_SIZE 32

/* A signal handler returns to code that calls rt_sigreturn. */
static bool trampoline_rule(struct code *code, uint64_t pc, struct rule *rule)
{
	if (!code_matches(code, pc, SIGRETURN) && !code_matches(code, pc - 4, SIGRETURN))
		return false;
	*rule = (struct rule){ .kind = RULE_SIGCONTEXT,
			       .signal = true,
			       .cfa_register = SP,
			       .cfa_offset = SIGNAL_REGISTERS_OFFSET };
	return true;
}

static struct rule untabled_rule(struct code *code, uint64_t pc, bool exact)
{
	const struct rule frameless = { .kind = RULE_OFFSETS,
					.cfa_register = SP,
					.return_in_link = true };
	const uint8_t *next = exact ? code_bytes(code, pc, 4) : nullptr;
	bool only_hints = true;
	struct str before;

	if (next && (load_uint(next, 4, false) == RET || code_is_stub(code, pc, PLT_HEADER_SIZE)))
		return frameless;
	if (!code_before(code, pc - !exact, pc, &before))
		return frame_pointer_rule(&abi_aarch64);
	for (size_t at = 0; at + 4 <= before.len; at += 4) {
		uint64_t word = load_uint(before.p + at, 4, false);

		if (IS_SET_FP(word))
			return frame_pointer_rule(&abi_aarch64);
		only_hints &= IS_HINT(word);
	}
	return only_hints ? frameless : (struct rule){ .kind = RULE_NO_TABLE };
}

const struct abi abi_aarch64 = {
	.machine = EM_AARCH64,
	.sp = SP,
	.fp = X29,
	.pc = PC,
	.link = X30,
	.general = 0xffffffff,
	.callee_saved = 0x7ffU << X19,
	.address_bits = (const uint8_t[]){ 52, 48, 47, 42, 39, 36, 0 },
	.trampoline_rule = trampoline_rule,
	.untabled_rule = untabled_rule,
};
