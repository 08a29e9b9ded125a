/* The System V calling convention for x86-64, and the rules for its code that has no table. */
#include "unwind/abi.h"
#include "unwind/code.h"

enum {
	RBX = 3,
	RBP = 6,
	RSP = 7,
	R12 = 12,
	RIP = 16
};

#define ENDBR64 STR("\xf3\x0f\x1e\xfa")
#define PUSH_RBP STR("\x55")
#define RET 0xc3
#define JMP 0xe9
#define BND_PREFIX 0xf2
/* The start of glibc's __start_context: mov %rbx,%rsp; mov (%rsp),%rdi; test %rdi,%rdi */
#define START_CONTEXT STR("\x48\x89\xdc\x48\x8b\x3c\x24\x48\x85\xff")
#define PLT_HEADER_SIZE 16

/* The rule for code that has pushed @words since it was called, and has changed no register. */
static struct rule frameless_rule(int32_t words)
{
	return (struct rule){ .kind = RULE_OFFSETS,
			      .cfa_register = RSP,
			      .cfa_offset = 8 + 8 * words,
			      .return_offset = -8 };
}

/* Whether @bytes have "mov %rsp,%rbp", in either of its encodings. */
static bool sets_frame_pointer(struct str bytes)
{
	return memmem(bytes.p, bytes.len, "\x48\x89\xe5", 3) ||
	       memmem(bytes.p, bytes.len, "\x48\x8b\xec", 3);
}

/* makecontext() has a coroutine return to the first byte of a function, where its stack ends. */
static bool trampoline_rule(struct code *code, uint64_t pc, struct rule *rule)
{
	*rule = (struct rule){ .kind = RULE_OUTERMOST, .signal = true };
	return code_matches(code, pc + (code_matches(code, pc, ENDBR64) ? ENDBR64.len : 0),
			    START_CONTEXT);
}

static struct rule untabled_rule(struct code *code, uint64_t pc, bool exact)
{
	const uint8_t *next = exact ? code_bytes(code, pc, 1) : nullptr;
	struct str before;

	if (next && *next == RET)
		return frameless_rule(0);
	/* A stub pushes one word just before its direct jump to the header of the PLT. */
	if (next && code_bytes(code, pc, 2) && code_is_stub(code, pc, PLT_HEADER_SIZE))
		return frameless_rule(next[next[0] == BND_PREFIX] == JMP);
	if (!code_before(code, pc - !exact, pc, &before) || sets_frame_pointer(before))
		return frame_pointer_rule(&abi_x86_64);
	if (str_starts(before, ENDBR64))
		before = str_from(before, ENDBR64.len);
	if (!before.len || str_eq(before, PUSH_RBP))
		return frameless_rule(before.len > 0);
	return (struct rule){ .kind = RULE_NO_TABLE };
}

const struct abi abi_x86_64 = {
	.machine = EM_X86_64,
	.sp = RSP,
	.fp = RBP,
	.pc = RIP,
	.link = NO_REGISTER,
	.general = 0xffff,
	.callee_saved = 1U << RBX | 1U << RBP | 0xfU << R12,
	.address_bits = (const uint8_t[]){ 0 },
	.trampoline_rule = trampoline_rule,
	.untabled_rule = untabled_rule,
};
