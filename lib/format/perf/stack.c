/* A sample's call chain: the kernel's part, and a user part from one of several sources. */
#include <elf.h>

#include "format/perf/perf.h"
#include "stream/unwinder.h"

/* perf's numbers for some registers. */
enum {
	X86_PC = 8,
	X86_REGISTERS = 24,
	AARCH64_LINK = 30,
	AARCH64_PC = 32,
};

/* The most calls that any processor's last branch record holds. */
#define LBR_DEPTH_MAX 32

/* An address space, as the unwinder sees it. */
struct process_map {
	struct code_map map;
	struct perf *perf;
};

static bool is_address_at(const struct perf_words *words, size_t index)
{
	return index < words->n && perf_word(words, index) < CHAIN_MARKER;
}

/*
 * Where the callers of the sample's ip begin in its chain. A chain begins with the place at which
 * the interrupt came. For a precise event that is a little after the ip, and may even be in the
 * kernel when the ip is not, so the ip takes the place of all that.
 */
static size_t first_caller(const struct perf_sample *sample)
{
	const struct perf_words *chain = &sample->chain;

	if (is_address_at(chain, 0))
		return perf_word(chain, 0) == sample->ip;
	for (size_t i = 0; i < chain->n; i++) {
		if (perf_word(chain, i) == sample->context)
			return i + 1 + is_address_at(chain, i + 1);
		if (perf_word(chain, i) == CHAIN_DEFERRED && sample->context == CHAIN_USER)
			return i;
	}
	return sample->context == CHAIN_USER ? chain->n : 0;
}

/* A broken frame pointer can yield a word such as -1. Linux's own markers are multiples of 32. */
static uint64_t unlike_marker(uint64_t word)
{
	return word >= CHAIN_MARKER && word % 32 ? CHAIN_MARKER - 1 : word;
}

static void copy_chain(struct chain *chain, const struct perf_sample *sample)
{
	vec_reserve(&chain->words, 2 + sample->chain.n);

	uint64_t *to = chain->words.v;

	*to++ = sample->context;
	*to++ = MIN(sample->ip, CHAIN_MARKER - 1);
	for (size_t i = first_caller(sample); i < sample->chain.n; i++)
		*to++ = unlike_marker(perf_word(&sample->chain, i));
	chain->words.n = (size_t)(to - chain->words.v);
}

/* Whether the kernel stopped following the chain because it had reached its limit. */
static bool reached_max_stack(const struct perf_sample *sample)
{
	size_t addresses = 0;

	if (sample->chain.n < sample->event->max_stack)
		return false;
	for (size_t i = 0; i < sample->chain.n; i++) {
		if (perf_word(&sample->chain, i) == CHAIN_DEFERRED)
			return false;
		addresses += is_address_at(&sample->chain, i);
	}
	return addresses == sample->event->max_stack;
}

/* The index of the innermost user address, or 0 if the chain has none. */
static size_t find_user_pc(const struct chain *chain)
{
	for (size_t i = 1; i < chain->words.n; i++) {
		if (chain->words.v[i - 1] == CHAIN_USER && chain->words.v[i] < CHAIN_MARKER)
			return i;
	}
	return 0;
}

/* Make the chain end at its innermost user address, which is @pc if it has none yet. */
static void end_at_user_pc(struct chain *chain, uint64_t pc)
{
	size_t at = find_user_pc(chain);

	if (at) {
		chain->words.n = at + 1;
	} else {
		vec_add(&chain->words, CHAIN_USER);
		chain_add_address(chain, pc);
	}
}

static void add_branch_record(struct perf *perf, const struct perf_sample *sample)
{
	size_t calls = sample->branches.n / BRANCH_WORDS;

	if (!calls && !find_user_pc(&perf->chain))
		return;
	/* If the sample does not say where the program was, the last call's target is near. */
	end_at_user_pc(&perf->chain, calls ? perf_word(&sample->branches, 1) : 0);
	/* An entry has the call instruction itself, and a caller is looked up one byte back. */
	for (size_t i = 0; i < calls; i++)
		chain_add_address(&perf->chain, perf_word(&sample->branches, i * BRANCH_WORDS) + 1);
	if (calls >= (perf->lbr_depth ? perf->lbr_depth : LBR_DEPTH_MAX))
		vec_add(&perf->chain.words, CHAIN_TRUNCATED);
}

/* If the recording does not name its machine, the set of registers shows it. */
static uint16_t machine_of(const struct perf *perf, const struct perf_event *event)
{
	if (perf->big_endian)
		return EM_NONE;
	if (!perf->arch.len)
		return event->user_registers >> X86_REGISTERS ? EM_AARCH64 : EM_X86_64;
	if (str_eq(perf->arch, STR("aarch64")) || str_eq(perf->arch, STR("arm64")))
		return EM_AARCH64;
	return str_eq(perf->arch, STR("x86_64")) ? EM_X86_64 : EM_NONE;
}

/* The DWARF number of the register that perf calls @number, or UNWIND_REGISTERS if it has none. */
static unsigned dwarf_number(uint16_t machine, unsigned number)
{
	/* perf's order is ax, bx, cx, dx, si, di, bp, sp, eight that do not matter, r8 to r15. */
	static const uint8_t x86[] = { 0, 3, 2, 1, 4, 5, 6, 7 };

	if (machine == EM_AARCH64)
		return MIN(number, UNWIND_REGISTERS);
	if (number < ARRAY_SIZE(x86))
		return x86[number];
	return number >= 16 && number < X86_REGISTERS ? number - 8 : UNWIND_REGISTERS;
}

/* The pc is 0 if it was not recorded, or the machine is not known here. */
static void fill_thread(struct thread_state *thread, const struct perf *perf,
			const struct perf_sample *sample)
{
	uint16_t machine = machine_of(perf, sample->event);
	uint64_t left = sample->event->user_registers;

	*thread = (struct thread_state){ .machine = sample->is_32_bit ? EM_NONE : machine,
					 .stack = sample->stack };
	for (size_t i = 0; machine != EM_NONE && i < sample->registers.n; i++, left &= left - 1) {
		unsigned number = (unsigned)__builtin_ctzll(left);
		unsigned dwarf = dwarf_number(machine, number);

		if (number == (machine == EM_AARCH64 ? AARCH64_PC : X86_PC))
			thread->pc = perf_word(&sample->registers, i);
		if (dwarf < UNWIND_REGISTERS) {
			thread->registers[dwarf] = perf_word(&sample->registers, i);
			thread->known |= 1U << dwarf;
		}
	}
}

static uint32_t unwinder_module(struct perf *perf, uint32_t module)
{
	struct unwinder *unwinder = perf->collector.options->unwinder;

	vec_extend(&perf->unwinder_modules, module + 1);
	if (!perf->unwinder_modules.v[module])
		perf->unwinder_modules.v[module] =
			1 + unwinder->module(unwinder, perf_module_facts(perf, module));
	return perf->unwinder_modules.v[module] - 1;
}

static bool locate(const struct code_map *map, uint64_t address, struct code_location *location)
{
	struct perf *perf = container_of(map, const struct process_map, map)->perf;
	const struct module_mapping *mapping =
		processes_mapping(&perf->chains.processes, (uint32_t)map->id, address);

	if (!mapping)
		return false;
	location->module =
		mapping->kind == ADDRESS_OFFSET ? unwinder_module(perf, mapping->module) : NO_ID;
	location->offset = address - mapping->bias;
	return true;
}

static void add_unwound(struct perf *perf, const struct perf_sample *sample, uint32_t space)
{
	struct unwinder *unwinder = perf->collector.options->unwinder;
	struct process_map process = { { space, locate }, perf };
	struct chain *chain = &perf->chain;
	struct thread_state thread;

	/* A thread of the kernel's has no user part. */
	if (!sample->registers.n && sample->context != CHAIN_USER)
		return;
	fill_thread(&thread, perf, sample);

	struct unwound_stack stack = unwinder->unwind(unwinder, &thread, &process.map);

	if (thread.pc)
		end_at_user_pc(chain, thread.pc);
	for (size_t i = 0; i < stack.depth; i++)
		chain_add_address(chain, stack.callers[i]);
	if (stack.truncated)
		vec_add(&chain->words, CHAIN_TRUNCATED);
}

/* On AArch64 a leaf function needs no frame, and then frame pointers skip its caller. */
static void add_leaf_caller(struct perf *perf, const struct perf_sample *sample, uint32_t space)
{
	struct unwinder *unwinder = perf->collector.options->unwinder;
	struct process_map process = { { space, locate }, perf };
	struct chain *chain = &perf->chain;
	size_t at = find_user_pc(chain);
	struct thread_state thread;

	fill_thread(&thread, perf, sample);
	if (!at || thread.machine != EM_AARCH64 || !(thread.known >> AARCH64_LINK & 1))
		return;
	thread.pc = chain->words.v[at++];

	uint64_t caller = unwinder->leaf_caller(unwinder, &thread, &process.map);

	if (!caller || caller >= CHAIN_MARKER)
		return;
	vec_add(&chain->words, 0);
	memmove(chain->words.v + at + 1, chain->words.v + at,
		(chain->words.n - at - 1) * sizeof(caller));
	chain->words.v[at] = caller;
}

void perf_build_chain(struct perf *perf, const struct perf_sample *sample, uint32_t space)
{
	enum perf_stacks stacks = sample->event->stacks;

	copy_chain(&perf->chain, sample);
	if (perf->collector.options->no_callers) {
		perf->chain.words.n = 2; /* the context and the ip */
		return;
	}
	if (stacks == STACKS_DWARF)
		add_unwound(perf, sample, space);
	else if (stacks == STACKS_LBR)
		add_branch_record(perf, sample);
	else if (reached_max_stack(sample))
		vec_add(&perf->chain.words, CHAIN_TRUNCATED);
	if (stacks == STACKS_CHAIN_AND_REGS)
		add_leaf_caller(perf, sample, space);
}
