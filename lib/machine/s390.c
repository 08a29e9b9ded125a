/* s390x. A register's value is followed only into the next instruction. */
#include <elf.h>

#include "machine/decoder.h"

enum {
	LINK = 14,
	ALWAYS = 15,
};

static enum flow masked_flow(unsigned mask)
{
	return mask == ALWAYS ? FLOW_JUMP : mask ? FLOW_BRANCH : FLOW_FILL;
}

/* lg and lgf, as the linker's stubs use them. */
static struct value decode_load(struct decoder *decoder)
{
	uint32_t rest = fetch(decoder, 2, 4, true);
	uint64_t offset = displacement(bits(rest, 8, 8) << 12 | bits(rest, 16, 12), 20);
	struct value from = value_plus(decoder, register_get(decoder, rest >> 28), offset);

	if (bits(rest, 0, 8) == 0x14 && from.kind && decoder->in_stub)
		decoder_mark_data(decoder, from.address, 4);
	return bits(rest, 0, 8) == 0x04 ? value_load(decoder, from, 0) : (struct value){};
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t half = fetch(decoder, 0, 2, true);
	unsigned op = half >> 8, r1 = bits(half, 4, 4), r2 = bits(half, 0, 4);
	unsigned size = op < 0x40 ? 2 : op < 0xc0 ? 4 : 6, width = size == 6 ? 4 : 2;
	struct value result = {};
	struct value relative = constant(
		decoder, decoder->at + displacement(fetch(decoder, 2, width, true), 8 * width) * 2);

	if (op == 0x07) /* bcr */
		transfer(insn,
			 r1 == ALWAYS && r2 == LINK  ? FLOW_RETURN
			 : r1 && (!r2 || r2 == LINK) ? FLOW_NEXT
						     : masked_flow(r1),
			 register_get(decoder, r2));
	else if (op == 0x0d && r2) /* basr */
		transfer(insn, FLOW_CALL, register_get(decoder, r2));
	else if (op == 0x0d)
		result = constant(decoder, decoder->at + size);
	else if (op == 0x4d) /* bas */
		insn->flow = FLOW_CALL;
	else if ((op == 0xa7 || op == 0xc0) && r2 == 4) /* brc, brcl */
		transfer(insn, masked_flow(r1), relative);
	else if ((op == 0xa7 || op == 0xc0) && r2 == 5) /* bras, brasl */
		transfer(insn, FLOW_CALL, relative);
	else if (op == 0xc0 && r2 == 0) /* larl */
		result = relative;
	else if (op == 0xc4 && r2 == 8) /* lgrl */
		result = value_load(decoder, relative, 0);
	else if (op == 0xe3 && r2 == 0)
		result = decode_load(decoder);
	/* A bras that links any other register steps over a pool of literals. */
	if (op == 0xa7 && r2 == 5 && r1 != LINK && relative.address > decoder->at + size &&
	    region_at(&decoder->code, relative.address, 1))
		decoder_mark_data(decoder, decoder->at + size,
				  relative.address - decoder->at - size);
	decoder->known = 0;
	register_set(decoder, r1, result);
	return size;
}

const struct machine machine_s390 = {
	.number = EM_S390,
	.alignment = 2,
	.call_size = 6,
	.decode = decode,
};
