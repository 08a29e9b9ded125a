/*
 * The unwinder, on constructed programs for both machines. Each test lays out a stack by hand, as
 * the calls would have left it, and so knows the callers.
 */
#include "support.h"

#include <stdio.h>
#include <unistd.h>

#include "elf_builder.h"
#include "unwind/unwind.h"

/* The program is mapped at LOADED, and again as another build and under a name that is not there.
 */
#define LOADED 0x5500000000
#define REBUILT 0x5600000000
#define MISSING 0x5700000000
#define GENERATED 0x5800000000
#define STACK 0x7ff0000000
#define WORDS 1024

#define AT(function, offset) (LOADED + FUNCTION_AT(function) + (offset))
#define WORD(n) (STACK + 8 * (uint64_t)(n))

/* Call frame instructions. A register is saved so many words below the CFA. */
#define ADVANCE(bytes) "\x02" bytes
#define CFA_OFFSET(bytes) "\x0e" bytes
#define CFA_REGISTER(number) "\x0d" number
#define SAVED(number, words) "\x05" number words
#define UNDEFINED(number) "\x07" number
#define NEGATE_RA_STATE "\x2d"

enum {
	RAX = 0,
	RBX = 3,
	RDI = 5,
	RBP = 6,
	RSP = 7,
	X29 = 29,
	X30 = 30,
	SP = 31
};

/* Both programs have these functions first. */
enum {
	START,
	LEAF,
	FRAMED,
	DEBUG,
	BARE_FRAMED,
	BARE,
	TRAMPOLINE,
	FIRST_OWN
};
enum {
	BY_RBX = FIRST_OWN,
	SAVES_RBX,
	STUB,
	REALIGNED,
	VFORK,
	LOOPS
};
enum {
	SIGNED = FIRST_OWN,
	SIGNED_B
};

static const struct built_function x86_64_functions[] = {
	[START] = { "start", .cfi = STR(UNDEFINED("\x10")) },
	[LEAF] = { "leaf", .cfi = STR("") },
	/* push %rbp; mov %rsp,%rbp; ...; at 0x30, pop %rbp */
	[FRAMED] = { "framed", .cfi = STR(ADVANCE("\x01") CFA_OFFSET("\x10") SAVED("\x06", "\x02")
						  ADVANCE("\x03") CFA_REGISTER("\x06")
							  ADVANCE("\x2d") "\x0c\x07\x08") },
	[DEBUG] = { "debug", .cfi = STR(CFA_OFFSET("\x20")), .in_debug_frame = true },
	/* push %rbp; mov %rsp,%rbp; nop; pop %rbp; ret */
	[BARE_FRAMED] = { "bare_framed", STR("\x55\x48\x89\xe5\x90\x5d\xc3") },
	[BARE] = { "bare", STR("\x48\x83\xec\x18\x90") }, /* sub $24,%rsp; nop */
	/* As in glibc: the stack has rax, rbp, rsp and the pc. The entry starts one byte early. */
	[TRAMPOLINE] = { "trampoline",
			 .cfi = STR("\x0f\x03\x77\x10\x06"
				    "\x10\x00\x02\x77\x00\x10\x06\x02\x77\x08"
				    "\x10\x07\x02\x77\x10\x10\x10\x02\x77\x18"),
			 .augmentation = "S" },
	[BY_RBX] = { "by_rbx", .cfi = STR(CFA_REGISTER("\x03")) },
	[SAVES_RBX] = { "saves_rbx", .cfi = STR(CFA_OFFSET("\x10") SAVED("\x03", "\x02")) },
	/* GNU ld's rule for a PLT: rsp + 8 + ((rip & 15) >= 11) * 8 */
	[STUB] = { "stub", .cfi = STR("\x0f\x0b\x77\x08\x80\x00\x3f\x1a\x3b\x2a\x33\x24\x22") },
	/* gcc's rule for a realigned stack: the CFA is at rbp - 8, and the old rbp at rbp. */
	[REALIGNED] = { "realigned", .cfi = STR("\x0f\x03\x76\x78\x06\x10\x06\x02\x76\x00") },
	[VFORK] = { "vfork", .cfi = STR(CFA_OFFSET("\x00") "\x09\x10\x05") }, /* pop %rdi */
	/* The return address is in rbx, and the stack pointer stays. */
	[LOOPS] = { "loops", .cfi = STR(CFA_OFFSET("\x00") "\x09\x10\x03") },
	{},
};

/* stp x29, x30, [sp, #-32]!; mov x29, sp */
#define AARCH64_FRAME ADVANCE("\x04") CFA_OFFSET("\x20") SAVED("\x1d", "\x04") SAVED("\x1e", "\x03")

static const struct built_function aarch64_functions[] = {
	[START] = { "start", .cfi = STR(UNDEFINED("\x1e")) },
	[LEAF] = { "leaf", .cfi = STR("") },
	[FRAMED] = { "framed", .cfi = STR(AARCH64_FRAME) },
	[DEBUG] = { "debug", .cfi = STR(AARCH64_FRAME), .in_debug_frame = true },
	/* paciasp; stp x29, x30, [sp, #-32]!; mov x29, sp */
	[BARE_FRAMED] = { "bare_framed", STR("\x3f\x23\x03\xd5\xfd\x7b\xbe\xa9\xfd\x03\x00\x91") },
	[BARE] = { "bare", STR("\xff\x83\x00\xd1") }, /* sub sp, sp, #32 */
	/* nop; mov x8, #139; svc #0 */
	[TRAMPOLINE] = { "trampoline", STR("\x1f\x20\x03\xd5\x68\x11\x80\xd2\x01\x00\x00\xd4") },
	[SIGNED] = { "signed", .cfi = STR(NEGATE_RA_STATE AARCH64_FRAME) },
	[SIGNED_B] = { "signed_b", .cfi = STR(NEGATE_RA_STATE AARCH64_FRAME), .augmentation = "B" },
	{},
};

static const struct built_program x86_64 = { EM_X86_64, x86_64_functions,
					     /* A header, then: jmp *slot; push $0; jmp header */
					     STR("0123456789abcdef\xff\x25....\x68....\xe9....") };
static const struct built_program aarch64 = { EM_AARCH64, aarch64_functions, {} };

struct rig {
	struct code_map map;
	uint32_t modules[3];
	struct search search;
	struct unwinder *unwinder;
	struct thread_state thread;
	uint64_t stack[WORDS];
	int fd;
};

static bool locate(const struct code_map *map, uint64_t address, struct code_location *location)
{
	const struct rig *rig = container_of(map, const struct rig, map);
	uint64_t which = (address - LOADED) >> 32;

	*location = (struct code_location){ which < 3 ? rig->modules[which] : NO_ID,
					    (uint32_t)address };
	return which < 4 && location->offset < 0x4000;
}

static int set_up(void **state)
{
	const struct built_program *program = *state;
	struct rig *rig = *state = mem_zero(1, sizeof(*rig));

	rig->fd = elf_build(program);
	rig->map = (struct code_map){ 1, locate };
	rig->unwinder = unwinder_create(&rig->search);

	char *path = mem_printf("/proc/self/fd/%d", rig->fd);
	const struct module_facts facts[] = {
		{ .path = str_of(path) },
		{ .path = str_of(path), .build_id = STR("0123456789") },
		{ .path = STR("/no/such/library") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(facts); i++)
		rig->modules[i] = rig->unwinder->module(rig->unwinder, &facts[i]);
	free(path);
	rig->thread = (struct thread_state){ .machine = program->machine,
					     .known = UINT32_MAX,
					     .stack = { (char *)rig->stack, sizeof(rig->stack) } };
	rig->thread.registers[program == &x86_64 ? RSP : SP] = STACK;
	return 0;
}

static int tear_down(void **state)
{
	struct rig *rig = *state;

	unwinder_destroy(rig->unwinder);
	search_free(&rig->search);
	close(rig->fd);
	free(rig);
	return 0;
}

#define LIST(...) (const uint64_t[]){ __VA_ARGS__ }, sizeof((uint64_t[]){ __VA_ARGS__ }) / 8
#define NONE nullptr, 0

static void set_stack(struct rig *rig, const uint64_t *words, size_t n)
{
	memset(rig->stack, 0x55, sizeof(rig->stack));
	memcpy(rig->stack, words, 8 * n);
}

static void expect(struct rig *rig, uint64_t pc, bool truncated, const uint64_t *callers, size_t n)
{
	rig->thread.pc = pc;

	struct unwound_stack stack = rig->unwinder->unwind(rig->unwinder, &rig->thread, &rig->map);

	for (size_t i = 0; i < MIN(n, stack.depth); i++)
		assert_int_equal(stack.callers[i], callers[i]);
	assert_int_equal(stack.depth, n);
	assert_int_equal(stack.truncated, truncated);
}

#define WHOLE false
#define TRUNCATED true

static char warning[1024];

static void keep_warning(const char *text)
{
	snprintf(warning, sizeof(warning), "%s", text);
}

static void expect_warning(struct rig *rig, const char *part)
{
	struct error err = { .warn = keep_warning };

	warning[0] = '\0';
	assert_int_equal(rig->unwinder->finish(rig->unwinder, "file", "copy more", &err), 0);
	if (*part ? !strstr(warning, part) : *warning)
		fail_msg("the warning is '%s', not '%s'", warning, part);
}

static void x86_64_every_stage_of_a_function(void **state)
{
	struct rig *rig = *state;

	/* The caller's CFA needs its rbp. Its call is its last instruction but for the epilogue. */
	rig->thread.registers[RBP] = WORD(2);
	set_stack(rig, LIST(AT(FRAMED, 0x31), 0, 0, AT(START, FUNCTION_SIZE)));
	expect(rig, AT(FRAMED, 0), WHOLE, LIST(AT(FRAMED, 0x31), AT(START, FUNCTION_SIZE)));
	expect(rig, AT(FRAMED, 0x31), WHOLE, LIST(AT(FRAMED, 0x31), AT(START, FUNCTION_SIZE)));

	rig->thread.registers[RBP] = WORD(0);
	set_stack(rig, LIST(WORD(3), AT(FRAMED, 9), 0, 0, AT(START, 5)));
	expect(rig, AT(FRAMED, 1), WHOLE, LIST(AT(FRAMED, 9), AT(START, 5)));
	expect(rig, AT(FRAMED, 4), WHOLE, LIST(AT(FRAMED, 9), AT(START, 5)));
	expect_warning(rig, "");
}

static void x86_64_registers_and_debug_frame(void **state)
{
	struct rig *rig = *state;

	rig->thread.registers[RBX] = WORD(4);
	set_stack(rig, LIST(0, 0, 0, AT(BY_RBX, 5), AT(START, 5)));
	expect(rig, AT(DEBUG, 0), WHOLE, LIST(AT(BY_RBX, 5), AT(START, 5)));

	set_stack(rig, LIST(WORD(3), AT(BY_RBX, 5), 0, AT(START, 5)));
	expect(rig, AT(SAVES_RBX, 0), WHOLE, LIST(AT(BY_RBX, 5), AT(START, 5)));

	rig->thread.registers[RDI] = AT(LEAF, 5);
	set_stack(rig, LIST(AT(START, 5)));
	expect(rig, AT(VFORK, 0), WHOLE, LIST(AT(LEAF, 5), AT(START, 5)));

	rig->thread.known &= ~(1U << RBX);
	expect(rig, AT(BY_RBX, 0), TRUNCATED, NONE);
}

static void x86_64_stubs_with_and_without_a_table(void **state)
{
	struct rig *rig = *state;

	set_stack(rig, LIST(AT(START, 1), AT(START, 2)));
	expect(rig, AT(STUB, 0x16), WHOLE, LIST(AT(START, 1)));
	expect(rig, AT(STUB, 0x1b), WHOLE, LIST(AT(START, 2)));
	expect(rig, LOADED + PLT_AT + 0x10, WHOLE, LIST(AT(START, 1)));
	expect(rig, LOADED + PLT_AT + 0x16, WHOLE, LIST(AT(START, 1)));
	expect(rig, LOADED + PLT_AT + 0x1b, WHOLE, LIST(AT(START, 2)));
}

static void x86_64_realigned_stack(void **state)
{
	struct rig *rig = *state;

	rig->thread.registers[RBP] = WORD(2);
	set_stack(rig, LIST(0, WORD(7), WORD(8), 0, 0, 0, AT(FRAMED, 9), 0, 0, AT(START, 5)));
	expect(rig, AT(REALIGNED, 9), WHOLE, LIST(AT(FRAMED, 9), AT(START, 5)));
}

static void x86_64_signal_frame(void **state)
{
	struct rig *rig = *state;

	/* The signal came at the first byte of `leaf`. The byte before it has another rule. */
	set_stack(rig, LIST(AT(TRAMPOLINE, 1), 0, WORD(8), WORD(6), AT(LEAF, 0), 0, AT(FRAMED, 9),
			    0, 0, AT(START, 5)));
	expect(rig, AT(LEAF, 3), WHOLE,
	       LIST(AT(TRAMPOLINE, 2), AT(LEAF, 1), AT(FRAMED, 9), AT(START, 5)));

	rig->stack[3] = STACK + 0x10000000;
	expect(rig, AT(LEAF, 3), TRUNCATED, LIST(AT(TRAMPOLINE, 2), AT(LEAF, 1)));
	expect_warning(rig, "file: 50.0% of the stacks are truncated: the callers are on another");
}

static void x86_64_frame_pointers_where_there_is_no_table(void **state)
{
	struct rig *rig = *state;

	rig->thread.registers[RBP] = WORD(1);
	set_stack(rig, LIST(0, WORD(3), GENERATED + 9, WORD(5), AT(BARE_FRAMED, 5), 0, AT(LEAF, 5),
			    AT(START, 5)));
	expect(rig, GENERATED, WHOLE,
	       LIST(GENERATED + 9, AT(BARE_FRAMED, 5), AT(LEAF, 5), AT(START, 5)));

	/* In its prologue and at its return, rbp is still the caller's. */
	rig->thread.registers[RBP] = WORD(2);
	set_stack(rig, LIST(AT(START, 1), AT(START, 2), 0, AT(START, 3)));
	expect(rig, AT(BARE_FRAMED, 0), WHOLE, LIST(AT(START, 1)));
	expect(rig, AT(BARE_FRAMED, 1), WHOLE, LIST(AT(START, 2)));
	expect(rig, AT(BARE_FRAMED, 4), WHOLE, LIST(AT(START, 3)));
	expect(rig, AT(BARE_FRAMED, 6), WHOLE, LIST(AT(START, 1)));
	expect_warning(rig, "");

	/* This function never sets rbp, so following it would skip a caller. */
	expect(rig, AT(BARE, 4), TRUNCATED, NONE);
	expect_warning(rig, "has no unwind table or frame pointer there");

	/* A null frame pointer ends a chain, but says nothing where no chain led to it. */
	set_stack(rig, LIST(0, 0, 0, GENERATED + 9));
	expect(rig, GENERATED, WHOLE, LIST(GENERATED + 9));
	rig->thread.registers[RBP] = 0;
	expect(rig, GENERATED, TRUNCATED, NONE);
}

static void x86_64_generated_code_that_sets_no_frame_pointer(void **state)
{
	struct rig *rig = *state;

	/* Two frames have pushed rbp and left it as it was, so following it would skip both. */
	rig->thread.registers[RBP] = WORD(5);
	set_stack(rig, LIST(WORD(5), GENERATED + 9, 0, WORD(5), GENERATED + 19, 0, AT(START, 5)));
	expect(rig, GENERATED, TRUNCATED, NONE);
	expect_warning(rig, "-XX:+PreserveFramePointer");

	rig->stack[0] = 0;
	expect(rig, GENERATED, WHOLE, LIST(AT(START, 5)));
}

static void x86_64_never_guesses(void **state)
{
	struct rig *rig = *state;

	/* A good chain of frame pointers is there to tempt it. */
	rig->thread.registers[RBP] = WORD(1);
	set_stack(rig, LIST(REBUILT + FUNCTION_AT(FRAMED) + 9, 0, AT(START, 5)));
	expect(rig, AT(LEAF, 0), TRUNCATED, LIST(rig->stack[0]));
	expect_warning(rig, " is another build (");

	expect(rig, MISSING + FUNCTION_AT(FRAMED) + 9, TRUNCATED, NONE);
	expect(rig, MISSING, TRUNCATED, NONE);
	expect(rig, AT(START, 0), WHOLE, NONE);
	rig->stack[0] = 0x1234;
	expect(rig, AT(LEAF, 0), TRUNCATED, NONE);
	expect_warning(rig, "75.0% of the stacks are truncated: in 50.0%, the binary of "
			    "/no/such/library is missing");

	rig->thread.registers[RBX] = rig->thread.pc = AT(LOOPS, 5);
	assert_true(rig->unwinder->unwind(rig->unwinder, &rig->thread, &rig->map).truncated);

	rig->thread.machine = EM_RISCV;
	expect(rig, AT(LEAF, 0), TRUNCATED, NONE);
	expect_warning(rig, "only x86-64 and AArch64");
}

/* Random call chains, cut at random: the callers are those whose return address was copied. */
static void x86_64_random_chains(void **state)
{
	struct rig *rig = *state;
	uint64_t seed = 1;

	for (unsigned round = 0; round < 2000; round++) {
		uint64_t *rbp = &rig->thread.registers[RBP], callers[64], pc = AT(LEAF, 0);
		size_t depth = 1 + random_below(&seed, 60), top = 0, seen = 0;
		size_t copied = random_below(&seed, 200);

		memset(rig->stack, 0, sizeof(rig->stack));
		for (size_t i = 0; i < depth; i++) {
			if (pc == AT(DEBUG, 9))
				top += 3;
			if (pc == AT(FRAMED, 9) || pc == GENERATED + 9) {
				top += random_below(&seed, 6);
				*rbp = WORD(top);
				rbp = &rig->stack[top++];
				*rbp = 1;
			}
			pc = (const uint64_t[]){ AT(LEAF, 9), AT(DEBUG, 9), AT(FRAMED, 9),
						 GENERATED + 9 }[random_below(&seed, 4)];
			rig->stack[top++] = callers[i] = i + 1 < depth ? pc : AT(START, 9);
			seen += top <= copied;
		}
		rig->thread.stack.len = 8 * copied + random_below(&seed, 8);
		expect(rig, AT(LEAF, 0), seen < depth, callers, seen);
	}
	expect_warning(rig, "truncated: the copy of the stack is too small (copy more)");
}

static void aarch64_link_register_and_frames(void **state)
{
	struct rig *rig = *state;

	rig->thread.registers[X30] = AT(FRAMED, 16);
	set_stack(rig, LIST(WORD(4), AT(DEBUG, 16), 0, 0, 0, AT(START, 8)));
	expect(rig, AT(LEAF, 8), WHOLE, LIST(AT(FRAMED, 16), AT(DEBUG, 16), AT(START, 8)));
	expect(rig, AT(FRAMED, 0), WHOLE, LIST(AT(FRAMED, 16), AT(DEBUG, 16), AT(START, 8)));
	expect(rig, LOADED + PLT_AT + 0x24, WHOLE,
	       LIST(AT(FRAMED, 16), AT(DEBUG, 16), AT(START, 8)));
	expect(rig, AT(FRAMED, 4), WHOLE, LIST(AT(DEBUG, 16), AT(START, 8)));

	/* Only the innermost frame can have its return address in x30. */
	rig->stack[1] = AT(LEAF, 8);
	expect(rig, AT(FRAMED, 4), TRUNCATED, LIST(AT(LEAF, 8)));
}

static void aarch64_signed_return_addresses(void **state)
{
	struct rig *rig = *state;

	/* Signatures as kernels with 48-bit and 39-bit addresses have them. */
	set_stack(rig, LIST(0, AT(SIGNED_B, 16) | 0x5aULL << 48, 0, 0, 0,
			    AT(START, 8) | 0xbeefULL << 39));
	expect(rig, AT(SIGNED, 8), WHOLE, LIST(AT(SIGNED_B, 16), AT(START, 8)));
}

static void aarch64_signal_frame(void **state)
{
	struct rig *rig = *state;
	/* A siginfo of 128 bytes, 176 bytes of ucontext, the fault's address, x0 to x30, sp, pc. */
	uint64_t *saved = &rig->stack[(128 + 176 + 8) / 8];

	rig->thread.registers[X30] = AT(TRAMPOLINE, 4);
	saved[X30] = AT(FRAMED, 16);
	saved[SP] = WORD(600);
	saved[SP + 1] = AT(LEAF, 0);
	rig->stack[601] = AT(START, 8);
	expect(rig, AT(LEAF, 8), WHOLE,
	       LIST(AT(TRAMPOLINE, 5), AT(LEAF, 1), AT(FRAMED, 16), AT(START, 8)));
	expect(rig, AT(TRAMPOLINE, 8), WHOLE, LIST(AT(LEAF, 1), AT(FRAMED, 16), AT(START, 8)));
}

static void aarch64_frame_pointers_where_there_is_no_table(void **state)
{
	struct rig *rig = *state;

	/* The frames without tables are larger than their records, so sp cannot be followed. */
	rig->thread.registers[X29] = WORD(2);
	set_stack(rig, LIST(0, 0, WORD(6), AT(BARE_FRAMED, 16), 0, 0, WORD(10), AT(FRAMED, 16), 0,
			    0, 0, AT(START, 8)));
	expect(rig, GENERATED, WHOLE, LIST(AT(BARE_FRAMED, 16), AT(FRAMED, 16), AT(START, 8)));
	expect(rig, AT(BARE, 4), TRUNCATED, NONE);

	rig->thread.registers[X30] = AT(START, 4);
	expect(rig, AT(BARE_FRAMED, 4), WHOLE, LIST(AT(START, 4)));
}

static uint64_t leaf_caller(struct rig *rig, uint64_t pc)
{
	rig->thread.pc = pc;
	return rig->unwinder->leaf_caller(rig->unwinder, &rig->thread, &rig->map);
}

static void aarch64_caller_of_a_leaf(void **state)
{
	struct rig *rig = *state;

	rig->thread.known = 1U << X30;
	rig->thread.stack.len = 0;
	rig->thread.registers[X30] = AT(FRAMED, 16) | 0x5aULL << 48;
	assert_int_equal(leaf_caller(rig, AT(LEAF, 8)), AT(FRAMED, 16));
	assert_int_equal(leaf_caller(rig, AT(SIGNED, 0)), AT(FRAMED, 16));
	assert_int_equal(leaf_caller(rig, AT(SIGNED, 8)), 0);
	assert_int_equal(leaf_caller(rig, MISSING + FUNCTION_AT(LEAF)), 0);
	assert_int_equal(leaf_caller(rig, GENERATED), 0);
}

#define ON(machine, test)                                                             \
	cmocka_unit_test_prestate_setup_teardown(machine##_##test, set_up, tear_down, \
						 (void *)&(machine))

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON(x86_64, every_stage_of_a_function),
		ON(x86_64, registers_and_debug_frame),
		ON(x86_64, stubs_with_and_without_a_table),
		ON(x86_64, realigned_stack),
		ON(x86_64, signal_frame),
		ON(x86_64, frame_pointers_where_there_is_no_table),
		ON(x86_64, generated_code_that_sets_no_frame_pointer),
		ON(x86_64, never_guesses),
		ON(x86_64, random_chains),
		ON(aarch64, link_register_and_frames),
		ON(aarch64, signed_return_addresses),
		ON(aarch64, signal_frame),
		ON(aarch64, frame_pointers_where_there_is_no_table),
		ON(aarch64, caller_of_a_leaf),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
