/* RISC-V, 32-bit and 64-bit, with compressed instructions. */
#include <elf.h>

#include "machine/decoder.h"

enum {
	RA = 1,
	T0 = 5, /* the link register of millicode, such as __riscv_save_0 */

	OP_LOAD = 0x03,
	OP_AUIPC = 0x17,
	OP_STORE = 0x23,
	OP_LUI = 0x37,
	OP_BRANCH = 0x63,
	OP_JALR = 0x67,
	OP_JAL = 0x6f,
	NOP = 0x13,
	C_NOP = 1,
};

static enum flow linked_flow(unsigned rd)
{
	return rd == RA || rd == T0 ? FLOW_CALL : FLOW_JUMP;
}

static void decode_jalr(struct decoder *decoder, unsigned rd, unsigned rs, uint64_t offset,
			struct insn *insn)
{
	struct value base = register_get(decoder, rs);

	transfer(insn, !rd && rs == RA ? FLOW_RETURN : linked_flow(rd),
		 offset ? value_plus(decoder, base, offset) : base);
}

static void decode_compressed(struct decoder *decoder, uint32_t half, struct insn *insn)
{
	unsigned op = half & 0xe003, rd = bits(half, 7, 5);

	if (op == 0xa001 || (op == 0x2001 && decoder->target->pointer == 4)) { /* c.j, c.jal */
		uint32_t offset = bits(half, 12, 1) << 11 | bits(half, 8, 1) << 10 |
				  bits(half, 9, 2) << 8 | bits(half, 6, 1) << 7 |
				  bits(half, 7, 1) << 6 | bits(half, 2, 1) << 5 |
				  bits(half, 11, 1) << 4 | bits(half, 3, 3) << 1;

		transfer(insn, op == 0xa001 ? FLOW_JUMP : FLOW_CALL,
			 constant(decoder, decoder->at + displacement(offset, 12)));
	} else if ((half & 0xe07f) == 0x8002 && rd) { /* c.jr, c.jalr */
		decode_jalr(decoder, bits(half, 12, 1) ? RA : 0, rd, 0, insn);
	} else if (half == C_NOP) {
		insn->flow = FLOW_FILL;
	} else {
		register_forget(decoder, rd);
		register_forget(decoder, 8 + bits(half, 7, 3));
		register_forget(decoder, 8 + bits(half, 2, 3));
	}
}

static void decode_word(struct decoder *decoder, uint32_t word, struct insn *insn)
{
	unsigned op = bits(word, 0, 7), rd = bits(word, 7, 5), rs = bits(word, 15, 5);
	uint64_t upper = displacement(word & 0xfffff000, 32), lower = displacement(word >> 20, 12);

	if (op == OP_JAL) {
		uint32_t offset = bits(word, 31, 1) << 20 | bits(word, 12, 8) << 12 |
				  bits(word, 20, 1) << 11 | bits(word, 21, 10) << 1;

		transfer(insn, linked_flow(rd),
			 constant(decoder, decoder->at + displacement(offset, 21)));
	} else if (op == OP_BRANCH) {
		uint32_t offset = bits(word, 31, 1) << 12 | bits(word, 7, 1) << 11 |
				  bits(word, 25, 6) << 5 | bits(word, 8, 4) << 1;

		transfer(insn, FLOW_BRANCH,
			 constant(decoder, decoder->at + displacement(offset, 13)));
	} else if (op == OP_JALR) {
		decode_jalr(decoder, rd, rs, lower, insn);
	} else if (op == OP_AUIPC || op == OP_LUI) {
		register_set(decoder, rd,
			     constant(decoder, (op == OP_LUI ? 0 : decoder->at) + upper));
	} else if (op == OP_LOAD && 1U << bits(word, 12, 3) == decoder->target->pointer) {
		register_set(decoder, rd, value_load(decoder, register_get(decoder, rs), lower));
	} else if (word == NOP) {
		insn->flow = FLOW_FILL;
	} else if (op != OP_STORE) {
		register_forget(decoder, rd);
	}
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t half = fetch(decoder, 0, 2, false);

	if (bits(half, 0, 2) != 3) {
		decode_compressed(decoder, half, insn);
		return 2;
	}
	if (bits(half, 0, 5) == 0x1f) /* longer than any ratified instruction */
		return 0;
	decode_word(decoder, fetch(decoder, 0, 4, false), insn);
	return 4;
}

const struct machine machine_riscv = {
	.number = EM_RISCV,
	.alignment = 2,
	.call_size = 4,
	.decode = decode,
};
