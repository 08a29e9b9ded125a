/* 32-bit Arm, and Thumb. Registers are followed only as far as linkers' stubs need. */
#include <elf.h>

#include "machine/decoder.h"

enum {
	SP = 13,
	LR = 14,
	PC = 15,
	ALWAYS = 14,
	MOV_LR_PC = 0x01a0e00f,
};

static uint32_t fetch_code(const struct decoder *decoder, uint64_t offset, unsigned size)
{
	const struct target *target = decoder->target;

	return fetch(decoder, offset, size, target->big_endian && !(target->flags & EF_ARM_BE8));
}

/* Note the literal that a vldr with these low bits loads. */
static void mark_vldr(struct decoder *decoder, uint64_t pc, uint32_t low)
{
	decoder_mark_data(decoder, pc + bits(low, 0, 8) * 4, bits(low, 8, 1) ? 8 : 4);
}

static void decode_indirect(struct decoder *decoder, uint32_t word, struct value to,
			    struct insn *insn)
{
	/* Before ARMv5, a call through a register is a jump that follows mov lr, pc. */
	if ((fetch_code(decoder, (uint64_t)-4, 4) & 0x0fffffff) == MOV_LR_PC)
		transfer(insn, FLOW_CALL, to);
	else
		transfer(insn, word >> 28 == ALWAYS ? FLOW_JUMP : FLOW_BRANCH, to);
}

static void decode_arm(struct decoder *decoder, struct insn *insn)
{
	uint32_t word = fetch_code(decoder, 0, 4), op = word & 0x0fffffff;
	unsigned condition = word >> 28, rn = bits(word, 16, 4), rd = bits(word, 12, 4);
	uint64_t pc = decoder->at + 8;
	struct value base = rn == PC ? constant(decoder, pc) : register_get(decoder, rn);

	decoder->known = 0;
	if (op >> 25 == 5) { /* b, bl, blx */
		bool exchange = condition == 15, link = bits(word, 24, 1);

		transfer(insn,
			 exchange || link      ? FLOW_CALL
			 : condition == ALWAYS ? FLOW_JUMP
					       : FLOW_BRANCH,
			 constant(decoder,
				  pc + displacement(word, 24) * 4 + (exchange && link ? 2 : 0)));
	} else if (word == 0xe320f000 || word == 0xe1a00000 || word == 0xd4d4d4d4) {
		insn->flow = FLOW_FILL;
	} else if (condition == 15) {
		return;
	} else if (op >> 4 == 0x012fff3) { /* blx */
		insn->flow = FLOW_CALL;
	} else if (op >> 4 == 0x012fff1 || op >> 4 == 0x01a0f00) { /* bx, mov pc */
		if (bits(word, 0, 4) != LR)
			decode_indirect(decoder, word, (struct value){}, insn);
	} else if ((op & 0x0fd0f000) == 0x0590f000 && rn != SP) { /* ldr pc */
		decode_indirect(decoder, word, value_load(decoder, base, bits(word, 0, 12)), insn);
	} else if (op >> 16 == 0x059f) { /* ldr of a literal */
		decoder_mark_data(decoder, pc + bits(word, 0, 12), 4);
	} else if ((op & 0x0fff00f0) == 0x01cf00d0) { /* ldrd of one */
		decoder_mark_data(decoder, pc + (bits(word, 8, 4) << 4 | bits(word, 0, 4)), 8);
	} else if ((op & 0x0fbf0e00) == 0x0d9f0a00) {
		mark_vldr(decoder, pc, word);
	} else if (word >> 20 == 0xe28) { /* add of a rotated byte */
		uint64_t twice = bits(word, 0, 8) * 0x100000001U;

		register_set(decoder, rd, value_plus(decoder, base, twice >> bits(word, 8, 4) * 2));
	}
}

static void decode_thumb16(struct decoder *decoder, uint32_t half, struct insn *insn)
{
	uint64_t pc = decoder->at + 4;

	if (half >> 11 == 0x1c)
		transfer(insn, FLOW_JUMP, constant(decoder, pc + displacement(half, 11) * 2));
	else if (half >> 12 == 0xd && bits(half, 8, 4) < ALWAYS)
		transfer(insn, FLOW_BRANCH, constant(decoder, pc + displacement(half, 8) * 2));
	else if ((half & 0xff87) == 0x4780) /* blx */
		insn->flow = FLOW_CALL;
	else if ((half & 0xff87) == 0x4700) /* bx */
		insn->flow = bits(half, 3, 4) == LR ? FLOW_RETURN : FLOW_JUMP;
	else if (half >> 11 == 9) /* ldr of a literal */
		decoder_mark_data(decoder, (pc & ~3ULL) + bits(half, 0, 8) * 4, 4);
	else if (half == 0xbf00 || half == 0x46c0 || half == 0xd4d4)
		insn->flow = FLOW_FILL;
}

static void decode_thumb_branch(struct decoder *decoder, uint32_t high, uint32_t low,
				struct insn *insn)
{
	uint32_t s = bits(high, 10, 1), j1 = bits(low, 13, 1), j2 = bits(low, 11, 1);
	uint64_t pc = decoder->at + 4;
	uint64_t far = displacement(s << 23 | (j1 ^ s ^ 1) << 22 | (j2 ^ s ^ 1) << 21 |
					    bits(high, 0, 10) << 11 | bits(low, 0, 11),
				    24);
	uint64_t near = displacement(
		s << 19 | j2 << 18 | j1 << 17 | bits(high, 0, 6) << 11 | bits(low, 0, 11), 20);

	if (bits(low, 12, 1)) /* bl, b.w */
		transfer(insn, bits(low, 14, 1) ? FLOW_CALL : FLOW_JUMP,
			 constant(decoder, pc + far * 2));
	else if (bits(low, 14, 1)) /* blx */
		transfer(insn, FLOW_CALL, constant(decoder, (pc & ~3ULL) + far * 2));
	else if (bits(high, 6, 4) < ALWAYS)
		transfer(insn, FLOW_BRANCH, constant(decoder, pc + near * 2));
}

static void decode_thumb32(struct decoder *decoder, uint32_t high, uint32_t low, struct insn *insn)
{
	uint64_t pool = (decoder->at + 4) & ~3ULL;

	if (high >> 11 == 0x1e && low >> 15)
		decode_thumb_branch(decoder, high, low, insn);
	else if (high == 0xf8df) /* ldr.w of a literal */
		decoder_mark_data(decoder, pool + bits(low, 0, 12), 4);
	else if (high == 0xe9df) /* ldrd of one */
		decoder_mark_data(decoder, pool + bits(low, 0, 8) * 4, 8);
	else if ((high & 0xffbf) == 0xed9f && bits(low, 9, 3) == 5)
		mark_vldr(decoder, pool, low);
	else if (high == 0xe8df && low >> 5 == 0xf000 >> 5) /* tbb, tbh */
		decoder_mark_table(decoder, decoder->at + 4, 1 + bits(low, 4, 1), 2);
	else if (high == 0xf3af && low == 0x8000)
		insn->flow = FLOW_FILL;
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	if (!decoder->compact) {
		decode_arm(decoder, insn);
		return 4;
	}

	uint32_t half = fetch_code(decoder, 0, 2);

	if (half >> 11 < 0x1d) {
		decode_thumb16(decoder, half, insn);
		return 2;
	}
	decode_thumb32(decoder, half, fetch_code(decoder, 2, 2), insn);
	return 4;
}

const struct machine machine_arm = {
	.number = EM_ARM,
	.alignment = 2,
	.call_size = 4,
	.decode = decode,
};
