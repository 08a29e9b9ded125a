/* The VAX. CALLS and CALLG point at the mask of registers to save, which starts a procedure. */
#include <elf.h>

#include "machine/decoder.h"

enum {
	NOP = 0x01,
	RET = 0x04,
	RSB = 0x05,
	BSBB = 0x10,
	BRB = 0x11,
	JSB = 0x16,
	JMP = 0x17,
	BSBW = 0x30,
	BRW = 0x31,
	CASEB = 0x8f,
	CASEW = 0xaf,
	CASEL = 0xcf,
	CALLG = 0xfa,
	CALLS = 0xfb,
	EXTENDED = 0xfd,

	PC = 15,
	MODE_INDEXED = 4,
	MODE_IMMEDIATE = 8,
	MODE_ABSOLUTE = 9,
};

/*
 * The operands of each opcode, by size: b, w, l, q and o are 1 to 16 bytes. B and W are branch
 * displacements, which have no specifier.
 */
/* clang-format off */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma): the macros join letters on purpose. */
#define ARITHMETIC(x) x x, x x x, x x, x x x, x x, x x x, x x, x x x
#define FLOATING(x, extension, other) ARITHMETIC(x), \
	x "b", x "w", x "l", x "l", "b" x, "w" x, "l" x, x x x "W", \
	x x, x x, x x, x, x extension x "l" x, x "wb", x other
#define INTEGER(x) ARITHMETIC(x), \
	x x, x x x, x x, x x x, x x, x x x, x x, x x x, \
	x x, x x, x x, x x, x, x, x, x

static const char *const operands[256] = {
	[0x00] = "", "", "", "", "", "", "", "",
	[0x08] = "wbwb", "wbwb", "llllll", "blwb", "bwb", "bwb", "bb", "bl",
	[0x10] = "B", "B", "B", "B", "B", "B", "b", "b", "B", "B", "B", "B", "B", "B", "B", "B",
	[0x20] = "wbwb", "wbwbwb", "wbwb", "wbwbwb", "wbbwb", "wbwbwb", "wbbwb", "wbwbwb",
	[0x28] = "wbb", "wbb", "wbbb", "wbbb", "wbbwb", "wbbwb", "wbbbwb", "wbbbwb",
	[0x30] = "W", "W", "wl", "wb", "wbb", "wbb", "wbl", "wbwb",
	[0x38] = "wbbb", "wbwb", "bwb", "bwb", "wl", "wwwW", "wl", "w",
	[0x40] = FLOATING("l", "b", "q"),
	[0x58] = "ww",
	[0x5c] = "bq", "bq", "ql", "ql",
	[0x60] = FLOATING("q", "b", "l"),
	[0x78] = "bll", "bqq", "lllq", "lqll", "q", "qq", "ql", "q",
	[0x80] = INTEGER("b"), "bl", "bw", "bl", "bw", "bll", "bbbW", "bl", "b",
	[0xa0] = INTEGER("w"), "w", "w", "w", "w", "w", "w", "w", "w",
	[0xc0] = INTEGER("l"), "ll", "ll", "ll", "ll", "l", "l", "ll", "l",
	[0xe0] = "lbB", "lbB", "lbB", "lbB", "lbB", "lbB", "lbB", "lbB",
	[0xe8] = "lB", "lB", "lbbl", "lbbl", "lbbl", "lbbl", "lbbl", "lbbl",
	[0xf0] = "llbb", "lllW", "llB", "llB", "lB", "lB", "lb", "lw",
	[0xf8] = "bwbbwb", "lwb", "bb", "lb", "",
};

static const char *const extended_operands[256] = {
	[0x32] = "qo", "ql",
	[0x40] = FLOATING("q", "w", "o"),
	[0x60] = FLOATING("o", "w", "q"),
	[0x7c] = "o", "oo", "ol", "o",
	[0x98] = "lo", "lq",
	[0xf6] = "ol", "oq",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */
/* clang-format on */

struct operand {
	unsigned end;
	struct value address;
	struct value literal;
};

static struct value relative(const struct decoder *decoder, unsigned at, unsigned width)
{
	return constant(decoder, decoder->at + at + width +
					 displacement(fetch(decoder, at, width, false), 8 * width));
}

static struct operand read_operand(const struct decoder *decoder, unsigned at, char type)
{
	static const char sizes[] = "bwlqo";

	if (type == 'B' || type == 'W') {
		unsigned width = type == 'B' ? 1 : 2;

		return (struct operand){ .end = at + width,
					 .address = relative(decoder, at, width) };
	}

	bool indexed = fetch(decoder, at, 1, false) >> 4 == MODE_INDEXED;
	uint32_t specifier = fetch(decoder, at + indexed, 1, false), mode = specifier >> 4;
	bool from_pc = bits(specifier, 0, 4) == PC;
	struct operand operand = { .end = at += indexed + 1U };

	if (mode < MODE_INDEXED) {
		operand.literal = constant(decoder, specifier);
	} else if (mode == MODE_IMMEDIATE && from_pc) {
		unsigned size = 1U << (strchr(sizes, type) - sizes);

		operand.literal = constant(decoder, fetch(decoder, at, MIN(size, 4), false));
		operand.end += size;
	} else if (mode == MODE_ABSOLUTE && from_pc) {
		operand.address = constant(decoder, fetch(decoder, at, 4, false));
		operand.end += 4;
	} else if (mode > MODE_ABSOLUTE) {
		unsigned width = 1U << (mode - 10) / 2;

		if (from_pc)
			operand.address = relative(decoder, at, width);
		if (mode & 1)
			operand.address = value_load(decoder, operand.address, 0);
		operand.end += width;
	}
	if (indexed)
		operand.address = (struct value){};
	return operand;
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t op = fetch(decoder, 0, 1, false);
	const char *types =
		op == EXTENDED ? extended_operands[fetch(decoder, 1, 1, false)] : operands[op];
	struct operand last = { .end = op == EXTENDED ? 2 : 1 };

	if (!types)
		return 0;
	for (; *types; types++)
		last = read_operand(decoder, last.end, *types);
	if (op == CALLS || op == CALLG || op == JSB || op == BSBB || op == BSBW)
		transfer(insn, FLOW_CALL, last.address);
	else if (op == JMP || op == BRB || op == BRW)
		transfer(insn, FLOW_JUMP, last.address);
	else if (op == RET || op == RSB)
		insn->flow = FLOW_RETURN;
	else if (op == NOP)
		insn->flow = FLOW_FILL;
	else if ((op == CASEB || op == CASEW || op == CASEL) && last.literal.kind)
		decoder_mark_data(decoder, decoder->at + last.end, 2 * (last.literal.address + 1));
	else if (op == CASEB || op == CASEW || op == CASEL)
		decoder_mark_table(decoder, decoder->at + last.end, 2, 1);
	return last.end;
}

const struct machine machine_vax = {
	.number = EM_VAX,
	.alignment = 1,
	.call_size = 11,
	.entry_mask = 2,
	.local_entry = 2,
	.decode = decode,
};
