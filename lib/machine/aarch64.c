/* AArch64. Instructions are little-endian, whatever the data is. */
#include <elf.h>

#include "machine/decoder.h"

#define NOP 0xd503201fU
#define LLD_TRAP 0xd4d4d4d4U

static void track(struct decoder *decoder, uint32_t word)
{
	unsigned rd = bits(word, 0, 5), rn = bits(word, 5, 5);

	if ((word & 0x9f000000) == 0x90000000) { /* adrp */
		uint64_t pages = displacement(bits(word, 5, 19) << 2 | bits(word, 29, 2), 21);

		register_set(decoder, rd, constant(decoder, ((decoder->at >> 12) + pages) << 12));
	} else if ((word & 0xffc00000) == 0xf9400000) { /* ldr */
		register_set(
			decoder, rd,
			value_load(decoder, register_get(decoder, rn), bits(word, 10, 12) * 8));
	} else if ((word & 0x3b000000) == 0x18000000) { /* ldr of a literal */
		if (word >> 30 != 3)
			decoder_mark_data(
				decoder, decoder->at + displacement(bits(word, 5, 19), 19) * 4,
				word >> 30 == 2 && !bits(word, 26, 1) ? 4 : 4U << (word >> 30));
		register_forget(decoder, rd);
	} else {
		register_forget(decoder, rd);
		/* Other loads and stores may write a second register, their base or a status. */
		if ((word & 0x0a000000) == 0x08000000 && (word & 0x3b000000) != 0x39000000) {
			register_forget(decoder, rn);
			register_forget(decoder, bits(word, 10, 5));
			register_forget(decoder, bits(word, 16, 5));
		}
	}
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint32_t word = fetch(decoder, 0, 4, false);
	struct value pc = constant(decoder, decoder->at);

	if ((word & 0x7c000000) == 0x14000000) { /* b, bl */
		transfer(insn, word >> 31 ? FLOW_CALL : FLOW_JUMP,
			 value_plus(decoder, pc, displacement(word, 26) * 4));
	} else if (word >> 24 == 0x54 || (word & 0x7e000000) == 0x34000000) { /* b.cond, cbz */
		transfer(insn, FLOW_BRANCH,
			 value_plus(decoder, pc, displacement(word >> 5, 19) * 4));
	} else if ((word & 0x7e000000) == 0x36000000) { /* tbz */
		transfer(insn, FLOW_BRANCH,
			 value_plus(decoder, pc, displacement(word >> 5, 14) * 4));
	} else if ((word & 0xfedff000) == 0xd61f0000) { /* br, blr, and their authenticated forms */
		transfer(insn, bits(word, 21, 1) ? FLOW_CALL : FLOW_JUMP,
			 register_get(decoder, bits(word, 5, 5)));
	} else if ((word & 0xfffff000) == 0xd65f0000) {
		insn->flow = FLOW_RETURN;
	} else if (word == NOP || word == LLD_TRAP) {
		insn->flow = FLOW_FILL;
	} else {
		track(decoder, word);
	}
	return 4;
}

const struct machine machine_aarch64 = {
	.number = EM_AARCH64,
	.alignment = 4,
	.call_size = 4,
	.decode = decode,
};
