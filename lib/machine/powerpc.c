/* PowerPC: 32-bit, and 64-bit under both ABIs and in either byte order. */
#include <elf.h>

#include "machine/decoder.h"

enum {
	/* The count register borrows the number of the stack pointer, which is not tracked. */
	CTR = 1,
	TOC = 2,

	OP_PREFIX = 1,
	OP_ADDIS = 15,
	OP_BC = 16,
	OP_B = 18,
	OP_XL = 19,
	OP_LWZ = 32,
	OP_STW = 36,
	OP_PLD = 57,
	OP_LD = 58,
	OP_STD = 62,
	XO_BCLR = 16,
	XO_BCCTR = 528,
};

static struct value base_register(const struct decoder *decoder, unsigned ra)
{
	if (ra == TOC && decoder->target->pointer == 8 && decoder->got_pointer)
		return constant(decoder, decoder->got_pointer);
	if (ra == CTR)
		return (struct value){};
	return ra ? register_get(decoder, ra) : constant(decoder, 0);
}

static void track(struct decoder *decoder, uint32_t word)
{
	unsigned op = word >> 26, rt = bits(word, 21, 5), ra = bits(word, 16, 5);
	struct value base = base_register(decoder, ra);
	uint64_t offset = displacement(word, 16);
	bool wide = decoder->target->pointer == 8;

	if (rt == CTR) {
		decoder->known = 0;
	} else if (op == OP_ADDIS) {
		register_set(decoder, rt, value_plus(decoder, base, offset << 16));
	} else if (wide ? op == OP_LD && !bits(word, 0, 2) : op == OP_LWZ) {
		register_set(decoder, rt, value_load(decoder, base, offset));
	} else if ((word & 0xfc1fffff) == 0x7c0903a6) { /* mtctr */
		register_set(decoder, CTR, register_get(decoder, rt));
	} else if (op != OP_STW && (op != OP_STD || bits(word, 0, 2))) {
		register_forget(decoder, rt);
		register_forget(decoder, ra);
	}
}

static void decode_branch(struct decoder *decoder, uint32_t word, struct insn *insn)
{
	unsigned op = word >> 26;
	bool always = op == OP_B || (bits(word, 21, 5) & 0x14) == 0x14;
	enum flow flow = word & 1 ? FLOW_CALL : always ? FLOW_JUMP : FLOW_BRANCH;

	if (op != OP_XL)
		transfer(insn, flow,
			 constant(decoder, (word & 2 ? 0 : decoder->at) +
						   displacement(word & ~3U, op == OP_B ? 26 : 16)));
	else if (bits(word, 1, 10) == XO_BCCTR)
		transfer(insn, flow, register_get(decoder, CTR));
	else if (bits(word, 1, 10) == XO_BCLR && flow != FLOW_BRANCH)
		insn->flow = flow == FLOW_CALL ? FLOW_CALL : FLOW_RETURN;
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t word = fetch(decoder, 0, 4, decoder->target->big_endian);
	unsigned op = word >> 26;

	if (op == OP_B || op == OP_BC || op == OP_XL) {
		decode_branch(decoder, word, insn);
	} else if (word == 0x60000000 || word == 0x60420000 || word == 0x7fe00008) {
		insn->flow = FLOW_FILL;
	} else if (op == OP_PREFIX && decoder->target->pointer == 8) {
		uint32_t suffix = fetch(decoder, 4, 4, decoder->target->big_endian);
		uint64_t offset = (uint64_t)bits(word, 0, 18) << 16 | bits(suffix, 0, 16);

		decoder->known = 0;
		if (word >> 20 == 0x041 && suffix >> 26 == OP_PLD)
			register_set(decoder, bits(suffix, 21, 5),
				     value_load(decoder, constant(decoder, decoder->at),
						displacement(offset, 34)));
		return 8;
	} else {
		track(decoder, word);
	}
	return 4;
}

const struct machine machine_powerpc = {
	.number = EM_PPC,
	.alignment = 4,
	.call_size = 4,
	.decode = decode,
};

/* Under ELFv2, callers that share a TOC skip the two instructions that find it. */
const struct machine machine_powerpc64 = {
	.number = EM_PPC64,
	.alignment = 4,
	.call_size = 4,
	.local_entry = 8,
	.got_bias = 0x8000,
	.decode = decode,
};
