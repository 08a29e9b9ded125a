#include "machine/decoder.h"

#define LONGEST_CALL 12 /* bytes, on any machine */

void decoder_start(struct decoder *decoder, struct region code, bool compact)
{
	decoder->code = code;
	decoder->at = code.address;
	decoder->compact = compact;
	decoder->got_pointer = decoder->target->got_pointer;
	decoder->known = 0;
	decoder->data.n = 0;
}

void decoder_free(struct decoder *decoder)
{
	vec_free(&decoder->data);
}

uint64_t decoder_search_call(struct decoder *decoder, const struct region *code, bool compact,
			     uint64_t first, uint64_t last, uint64_t callee)
{
	const struct machine *machine = decoder->target->machine;
	uint64_t start = MAX(first - MIN(first, machine->call_size), code->address);
	struct insn insn;

	start -= start % machine->alignment;
	/* The code may end at the top of memory, where `at` wraps round. */
	for (uint64_t at = start; at >= start && at < last; at += machine->alignment) {
		uint64_t size = MIN(machine->call_size, code->address + code->size - at);

		decoder_start(decoder, (struct region){ at, size, region_at(code, at, size) },
			      compact);
		if (decoder->code.bytes && decoder_next(decoder, &insn) && insn.flow == FLOW_CALL &&
		    insn.to.kind == VALUE_CONSTANT && insn.end >= first && insn.end <= last &&
		    (insn.to.address == callee || insn.to.address == callee + machine->local_entry))
			return insn.end;
	}
	return 0;
}

bool decoder_call_ends_at(const struct target *target, const struct region *code, bool compact,
			  uint64_t end)
{
	const struct machine *machine = target->machine;
	struct decoder decoder;
	struct insn insn;
	bool found = false;

	if (machine->ends_with_usual_call && machine->ends_with_usual_call(code, end))
		return true;
	decoder = (struct decoder){ .target = target };
	for (uint64_t size = machine->alignment; !found && size <= LONGEST_CALL;
	     size += machine->alignment) {
		decoder_start(
			&decoder,
			(struct region){ end - size, size, region_at(code, end - size, size) },
			compact);
		found = decoder.code.bytes && decoder_next(&decoder, &insn) &&
			insn.flow == FLOW_CALL && insn.end == end;
	}
	decoder_free(&decoder);
	return found;
}

void decoder_mark_data(struct decoder *decoder, uint64_t address, uint64_t size)
{
	uint64_t offset = address - decoder->code.address;

	if (address <= decoder->at || offset >= decoder->code.size || !size)
		return;
	size = MIN(size, decoder->code.size - offset);
	vec_extend(&decoder->data, offset + size);
	memset(decoder->data.v + offset, 1, size);
}

static bool is_marked(const struct decoder *decoder, uint64_t address)
{
	uint64_t offset = address - decoder->code.address;

	return offset < decoder->data.n && decoder->data.v[offset];
}

void decoder_mark_table(struct decoder *decoder, uint64_t table, unsigned width, unsigned scale)
{
	const struct region *code = &decoder->code;
	unsigned alignment = decoder->target->machine->alignment;
	uint64_t at = table, end = code->address + code->size;

	if (table <= decoder->at)
		return;
	for (; at < end && region_at(code, at, width) && !is_marked(decoder, at); at += width) {
		uint64_t entry =
			load_uint(region_at(code, at, width), width, decoder->target->big_endian);
		uint64_t to = table + (scale == 1 ? displacement(entry, 8 * width) : entry * scale);

		if (!region_at(code, to, 1) || to % alignment || (to >= table && to < at + width))
			break;
		if (to > table)
			end = MIN(end, to);
	}
	decoder_mark_data(decoder, table, (at - table + alignment - 1) / alignment * alignment);
}
