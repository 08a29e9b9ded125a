/*
 * The instruction decoders. An input is ELF's number for a machine and some switches, a byte each,
 * then ELF's flags in 4 bytes and an address in 8, both little-endian, then the code.
 */
#include "fuzz.h"
#include "machine/decoder.h"

enum {
	HEADER_SIZE = 14,
	IS_WIDE = 1,
	IS_BIG_ENDIAN = 2,
	IS_COMPACT = 4,
	IS_STUB = 8,
	HAS_GOT = 16,
};

/* Every number stands for a machine, so that a new one is found with no change here. */
static const struct machine *machine_from(unsigned number)
{
	while (!machine_find(number))
		number = (number + 1) % 512;
	return machine_find(number);
}

void fuzz_machine(struct trial *trial)
{
	if (trial->bytes.len < HEADER_SIZE)
		return;

	const uint8_t *bytes = (const uint8_t *)trial->bytes.p, switches = bytes[1];
	struct region code = { load_uint(bytes + 6, 8, false), trial->bytes.len - HEADER_SIZE,
			       bytes + HEADER_SIZE };
	struct target target = {
		.machine = machine_from(bytes[0]),
		.flags = (uint32_t)load_uint(bytes + 2, 4, false),
		.pointer = switches & IS_WIDE ? 8 : 4,
		.big_endian = switches & IS_BIG_ENDIAN,
		.got = switches & HAS_GOT ? code : (struct region){},
		.got_pointer = switches & HAS_GOT ? code.address : 0,
	};
	struct decoder decoder = { .target = &target, .in_stub = switches & IS_STUB };
	uint64_t at = code.address, end = code.address + code.size, callee = code.address;
	struct insn insn;

	if (end < code.address)
		return;
	decoder_start(&decoder, code, switches & IS_COMPACT);
	while (decoder_next(&decoder, &insn)) {
		require(insn.address >= at && insn.end > insn.address && insn.end <= end,
			"instructions follow each other within the code", "one does not");
		at = insn.end;
		if (insn.flow == FLOW_CALL)
			callee = insn.to.address;
	}

	uint64_t first = code.address + MIN(code.size, 1), last = MIN(end - first, 64) + first;
	uint64_t found =
		decoder_find_call(&decoder, &code, switches & IS_COMPACT, first, last, callee);

	require(!found || (found >= first && found <= last), "a call is found where it is sought",
		"it is elsewhere");
	decoder_free(&decoder);
}
