/* The 68000 to the 68060, with floating point, and ColdFire's integer instructions. */
#include <elf.h>

#include "machine/decoder.h"

/* Effective addresses, as the low six bits of an instruction have them. */
enum {
	ABSOLUTE_SHORT = 070,
	ABSOLUTE_LONG,
	PC_RELATIVE,
	PC_INDEXED,
	IMMEDIATE,
};

static uint32_t word_at(const struct decoder *decoder, unsigned offset)
{
	return fetch(decoder, offset, 2, true);
}

/* The offset after the extension words, at @at, of an operand of @size bytes. */
static unsigned after(const struct decoder *decoder, unsigned at, unsigned address, unsigned size)
{
	static const unsigned displacement_sizes[] = { 0, 0, 2, 4 };

	if (address >> 3 == 6 || address == PC_INDEXED) {
		uint32_t extension = word_at(decoder, at);

		return at + 2 +
		       bits(extension, 8, 1) * (displacement_sizes[bits(extension, 4, 2)] +
						displacement_sizes[bits(extension, 0, 2)]);
	}
	if (address >> 3 == 5 || address == ABSOLUTE_SHORT || address == PC_RELATIVE)
		return at + 2;
	return at + (address == ABSOLUTE_LONG ? 4 : address == IMMEDIATE ? MAX(size, 2) : 0);
}

/* Scc, DBcc and TRAPcc, whose operands start at @at. */
static unsigned conditional_size(const struct decoder *decoder, unsigned at, unsigned address)
{
	if (address >> 3 == 1)
		return at + 2;
	if (address == PC_INDEXED || address == IMMEDIATE)
		return address == IMMEDIATE ? at : at + 4;
	return after(decoder, at, address, 1);
}

static unsigned immediate_size(const struct decoder *decoder, uint32_t word)
{
	unsigned address = bits(word, 0, 6), size = bits(word, 6, 2), op = bits(word, 9, 3);

	if (bits(word, 8, 1)) /* movep, and bit operations */
		return address >> 3 == 1 ? 4 : after(decoder, 2, address, 1);
	if (op != 4 && size == 3 && address >> 4 == 0)
		return 2;
	if (op == 4 || op == 7 || size == 3)
		return after(decoder, 4, address, 2);
	return address == IMMEDIATE ? 4 : after(decoder, size == 2 ? 6 : 4, address, 0);
}

static unsigned miscellaneous_size(const struct decoder *decoder, uint32_t word)
{
	unsigned address = bits(word, 0, 6);

	if (word >> 3 == 0x4e50 >> 3 || word == 0x4e72 || word == 0x4e74 ||
	    word >> 1 == 0x4e7a >> 1)
		return 4; /* link, stop, rtd, movec */
	if (word >> 6 == 0x4e40 >> 6 || word == 0x4afc)
		return 2;
	if (word >> 3 == 0x4808 >> 3) /* link.l */
		return 6;
	if (((word & 0xfb80) == 0x4880 && address >> 4) || word >> 7 == 0x4c00 >> 7)
		return after(decoder, 4, address, 4); /* movem, long multiply and divide */
	return after(decoder, 2, address, bits(word, 6, 3) == 2 || bits(word, 6, 3) == 4 ? 4 : 2);
}

static unsigned coprocessor_size(const struct decoder *decoder, uint32_t word)
{
	static const unsigned format_sizes[] = { 4, 4, 12, 12, 2, 8, 1, 0 };
	uint32_t command = word_at(decoder, 2), format = bits(command, 10, 3);
	unsigned address = bits(word, 0, 6);

	if (word >> 9 == 0xf400 >> 9) /* caches and the MMU */
		return 2;
	if (word >> 6 == 0xf600 >> 6) /* move16 */
		return bits(word, 5, 1) ? 4 : 6;
	switch (bits(word, 6, 6)) {
	case 010:
		return after(decoder, 4, address,
			     command >> 15 ? 4 * (unsigned)__builtin_popcount(format)
					   : format_sizes[format]);
	case 011:
		return conditional_size(decoder, 4, address);
	case 012:
		return 4;
	case 013:
		return 6;
	case 014:
	case 015:
		return after(decoder, 2, address, 0);
	default:
		return 0;
	}
}

static unsigned size_of(const struct decoder *decoder, uint32_t word)
{
	unsigned line = word >> 12, address = bits(word, 0, 6), size = bits(word, 6, 2);

	switch (line) {
	case 0x0:
		return immediate_size(decoder, word);
	case 0x1 ... 0x3: /* move */
		return after(decoder, after(decoder, 2, address, line == 2 ? 4 : 2),
			     bits(word, 6, 3) << 3 | bits(word, 9, 3), 0);
	case 0x4:
		return miscellaneous_size(decoder, word);
	case 0x5:
		return size == 3 ? conditional_size(decoder, 2, address)
				 : after(decoder, 2, address, 0);
	case 0x6: /* branches */
		return bits(word, 0, 8) == 0 ? 4 : bits(word, 0, 8) == 0xff ? 6 : 2;
	case 0x7: /* moveq; mvs and mvz */
		return bits(word, 8, 1) ? after(decoder, 2, address, 2) : 2;
	case 0x8:
	case 0xc:
		if ((word & 0xf1f0) == 0x8140 || (word & 0xf1f0) == 0x8180) /* pack, unpk */
			return 4;
		return after(decoder, 2, address, size == 2 ? 4 : 2);
	case 0xa: /* mov3q */
		return bits(word, 6, 3) == 5 ? after(decoder, 2, address, 0) : 0;
	case 0xe: /* shifts and bit fields */
		return size == 3 ? after(decoder, bits(word, 11, 1) ? 4 : 2, address, 0) : 2;
	case 0xf:
		return coprocessor_size(decoder, word);
	default:
		return after(decoder, 2, address, size == 2 || bits(word, 6, 3) == 7 ? 4 : 2);
	}
}

/* jsr and jmp. False if the operand is of a kind that they cannot have. */
static bool decode_jump(struct decoder *decoder, uint32_t word, struct insn *insn)
{
	unsigned address = bits(word, 0, 6), mode = address >> 3;
	uint32_t first = word_at(decoder, 2);
	struct value pc = constant(decoder, decoder->at + 2);

	insn->flow = bits(word, 6, 1) ? FLOW_JUMP : FLOW_CALL;
	if (address == ABSOLUTE_SHORT)
		insn->to = constant(decoder, displacement(first, 16));
	else if (address == ABSOLUTE_LONG)
		insn->to = constant(decoder, fetch(decoder, 2, 4, true));
	else if (address == PC_RELATIVE)
		insn->to = value_plus(decoder, pc, displacement(first, 16));
	else if (address == PC_INDEXED && first == 0x0170)
		insn->to = value_plus(decoder, pc, fetch(decoder, 4, 4, true));
	else if (address == PC_INDEXED && first == 0x0171)
		insn->to = value_load(decoder, pc, fetch(decoder, 4, 4, true));
	else if (address == PC_INDEXED && insn->flow == FLOW_JUMP && bits(first, 0, 9) == 2)
		decoder_mark_table(decoder, decoder->at + 4, 2, 1);
	return mode == 2 || (mode >= 5 && address < IMMEDIATE);
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t word = word_at(decoder, 0);
	unsigned size = size_of(decoder, word);

	if (word >> 12 == 6) {
		unsigned condition = bits(word, 8, 4);
		uint64_t offset =
			size == 2 ? displacement(word, 8)
				  : displacement(fetch(decoder, 2, size - 2, true), 8 * (size - 2));

		transfer(insn,
			 condition == 1 ? FLOW_CALL
			 : condition	? FLOW_BRANCH
					: FLOW_JUMP,
			 constant(decoder, decoder->at + 2 + offset));
	} else if (word >> 7 == 0x4e80 >> 7) {
		return decode_jump(decoder, word, insn) ? size : 0;
	} else if (word == 0x4e74 || word == 0x4e75) {
		insn->flow = FLOW_RETURN;
	} else if (word == 0x4e71 || word == 0x2048 || !fetch(decoder, 0, 4, true)) {
		insn->flow = FLOW_FILL;
	}
	return size;
}

const struct machine machine_m68k = {
	.number = EM_68K,
	.alignment = 2,
	.call_size = 8,
	.decode = decode,
};
