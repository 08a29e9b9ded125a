/*
 * The unwinder. An input is an ELF file. It is sampled all over its code, with a stack whose words
 * point into that code and into the stack itself, so that walks go on for some frames.
 */
#include "unwind/unwind.h"
#include "fuzz.h"
#include "symbolize/find.h"

#define CODE 0x100000
#define STACK 0x7f000000
#define STACK_WORDS 64
#define SAMPLES 200

struct one_file {
	struct code_map map;
	uint32_t module;
	uint64_t size;
};

static bool locate(const struct code_map *map, uint64_t address, struct code_location *location)
{
	const struct one_file *file = container_of(map, const struct one_file, map);

	*location = (struct code_location){ file->module, address - CODE };
	return location->offset < file->size;
}

static uint64_t code_address(struct trial *trial, const struct binary *binary)
{
	const struct section *section =
		&binary->sections.v[roll(trial, (unsigned)binary->sections.n)];
	uint64_t address = section->address + roll(trial, (unsigned)MIN(section->size, 4096) + 1);

	vec_each(segment, &binary->segments) {
		if (address - segment->address < segment->size)
			return CODE + segment->offset + (address - segment->address);
	}
	return CODE + address;
}

static uint64_t any_word(struct trial *trial, const struct binary *binary)
{
	return roll(trial, 3) ? code_address(trial, binary) : STACK + 8 * roll(trial, STACK_WORDS);
}

static void sample(struct trial *trial, struct unwinder *unwinder, const struct binary *binary,
		   const struct code_map *map)
{
	uint64_t words[STACK_WORDS];
	struct thread_state thread = {
		.machine = binary->machine,
		.pc = code_address(trial, binary),
		.known = roll(trial, 8) ? UINT32_MAX : roll(trial, UINT32_MAX),
		.stack = { (const char *)words, roll(trial, sizeof(words)) }
	};
	struct code_location location;

	for (size_t i = 0; i < STACK_WORDS; i++)
		words[i] = htole64(any_word(trial, binary));
	for (size_t i = 0; i < UNWIND_REGISTERS; i++)
		thread.registers[i] = any_word(trial, binary);
	thread.registers[binary->machine == EM_X86_64 ? 7 : 31] = STACK;

	struct unwound_stack stack = unwinder->unwind(unwinder, &thread, map);

	require(stack.depth <= STACK_WORDS + 2, "a walk is bounded by the copy", "it went on");
	for (size_t i = 0; i < stack.depth; i++)
		require(locate(map, stack.callers[i] - 1, &location) ||
				locate(map, stack.callers[i] - 2, &location),
			"every caller is in the code", "one is not");
	unwinder->leaf_caller(unwinder, &thread, map);
}

void fuzz_unwind(struct trial *trial)
{
	struct module_facts facts = { .path = str_of(file_holding(trial->bytes)) };
	struct search search = {};
	struct error err = {};
	struct found found;

	if (str_starts(trial->bytes, STR(ELFMAG)) && !search_find(&search, &facts, &found, &err) &&
	    found.binary && found.binary->sections.n) {
		struct unwinder *unwinder = unwinder_create(&search);
		struct one_file file = { { 1, locate },
					 unwinder->module(unwinder, &facts),
					 trial->bytes.len };

		for (unsigned i = 0; i < SAMPLES; i++)
			sample(trial, unwinder, found.binary, &file.map);
		unwinder->finish(unwinder, "input", "", &err);
		unwinder_destroy(unwinder);
	}
	search_free(&search);
}
