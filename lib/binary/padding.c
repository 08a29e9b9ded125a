#include "binary/padding.h"

#include "binary/target.h"

enum {
	FUNCTION_ALIGNMENT = 16,
	/* Each bin in a gap asks about it again, so only this much of the gap is decoded. */
	LONGEST_PADDING = 4096,
};

/* The length of the run of zeros, or of erased flash memory, at @at. */
static uint64_t blank_size(const struct region *gap, uint64_t at, unsigned alignment)
{
	const uint8_t *start = gap->bytes + (at - gap->address), *end = gap->bytes + gap->size;
	const uint8_t *byte = start;

	while (byte < end && *byte == *start && (*byte == 0 || (*byte == 0xff && alignment > 1)))
		byte++;

	uint64_t size = (uint64_t)(byte - start);

	return byte < end ? size - size % alignment : size;
}

static uint64_t fill_end(const struct target *target, struct region gap, bool compact)
{
	struct decoder decoder = { .target = target };
	uint64_t at = gap.address, end = gap.address + gap.size;
	struct insn insn;

	decoder_start(&decoder, gap, compact);
	while (at < end) {
		decoder.at = at += blank_size(&gap, at, target->machine->alignment);
		if (!decoder_next(&decoder, &insn))
			break;
		/* Assemblers start a long run of no-ops with a jump over it. */
		if (insn.flow != FLOW_FILL &&
		    (insn.flow != FLOW_JUMP || insn.end == end || insn.to.kind != VALUE_CONSTANT ||
		     insn.to.address != end))
			break;
		at = insn.end;
	}
	decoder_free(&decoder);
	return at;
}

/* If a mapping symbol marks data at @address, the end of that data; otherwise @address. */
static uint64_t data_end(const struct binary *binary, uint64_t address, uint64_t end)
{
	size_t n = vec_count_up_to(&binary->mappings, address);

	if (!n || binary->mappings.v[n - 1].kind != 'd' ||
	    binary->mappings.v[n - 1].address < address)
		return address;
	return n < binary->mappings.n ? MIN(binary->mappings.v[n].address, end) : end;
}

uint64_t padding_end(const struct binary *binary, const struct section *section, uint64_t start,
		     uint64_t end)
{
	struct target target = binary_target(binary);

	if (!target.machine || !section->bytes)
		return end - start < FUNCTION_ALIGNMENT ? end : start;
	start = data_end(binary, start, end);

	struct region gap =
		section_region(section, start, start + MIN(end - start, LONGEST_PADDING));
	uint64_t plain = fill_end(&target, gap, false);
	uint64_t thumb = target.machine == &machine_arm ? fill_end(&target, gap, true) : start;

	return data_end(binary, MAX(plain, thumb), end);
}

unsigned entry_mask_size(const struct binary *binary)
{
	const struct machine *machine = machine_find(binary->machine);

	return machine ? machine->entry_mask : 0;
}
