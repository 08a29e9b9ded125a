/*
 * MIPS, 32-bit and 64-bit, but not MIPS16 or microMIPS. Position-independent code calls through t9,
 * which it loads from the GOT some way before, often in the delay slot of a branch to the call.
 */
#include <elf.h>

#include "machine/decoder.h"

enum {
	T9 = 25,
	GP = 28,
	RA = 31,

	OP_SPECIAL = 0,
	OP_REGIMM = 1,
	OP_J = 2,
	OP_JAL = 3,
	OP_BEQ = 4,
	OP_ADDIU = 9,
	OP_LUI = 15,
	OP_COP1 = 17,
	OP_DADDIU = 25,
	OP_SPECIAL2 = 28,
	OP_SPECIAL3 = 31,
	OP_LW = 35,
	OP_BC = 50,
	OP_LD = 55,
	OP_BALC = 58,
	FN_JR = 8,
	FN_JALR = 9,
	FN_ADDU = 33,
	FN_OR = 37,
	FN_DADDU = 45,

	ARCH_32R6 = 9,
};

static struct value get(const struct decoder *decoder, unsigned number)
{
	if (number == GP && decoder->got_pointer)
		return constant(decoder, decoder->got_pointer);
	return number ? register_get(decoder, number) : constant(decoder, 0);
}

/* A large program has several GOTs, so prefer the gp that the function computes itself. */
static void set(struct decoder *decoder, unsigned number, struct value value)
{
	if (number == GP && value.kind == VALUE_CONSTANT)
		decoder->got_pointer = value.address;
	register_set(decoder, number, value);
}

/* A local function is found by adding to the address of its page, which the GOT holds. */
static struct value from_got(const struct decoder *decoder, struct value value)
{
	const struct target *target = decoder->target;
	const uint8_t *slot = region_at(&target->got, value.address, target->pointer);

	if (value.kind != VALUE_LOADED || !slot)
		return value;
	return constant(decoder, load_uint(slot, target->pointer, target->big_endian));
}

static void track(struct decoder *decoder, uint32_t word)
{
	unsigned op = word >> 26, function = bits(word, 0, 6);
	unsigned rt = bits(word, 16, 5), rd = bits(word, 11, 5);
	struct value source = get(decoder, bits(word, 21, 5)), other = get(decoder, rt);
	uint64_t immediate = displacement(word, 16);
	bool adds = op == OP_SPECIAL && (function == FN_ADDU || function == FN_DADDU);

	if (op == OP_LUI)
		set(decoder, rt, constant(decoder, immediate << 16));
	else if (op == OP_ADDIU || op == OP_DADDIU)
		set(decoder, rt, value_plus(decoder, from_got(decoder, source), immediate));
	else if (op == (decoder->target->pointer == 8 ? OP_LD : OP_LW))
		set(decoder, rt, value_load(decoder, source, immediate));
	else if ((adds || (op == OP_SPECIAL && function == FN_OR)) && !rt)
		set(decoder, rd, source);
	else if (adds && other.kind == VALUE_CONSTANT)
		set(decoder, rd, value_plus(decoder, source, other.address));
	else if (op == OP_SPECIAL || op == OP_SPECIAL2)
		register_forget(decoder, rd);
	else if (op == OP_SPECIAL3)
		decoder->known &= ~(1U << rt | 1U << rd);
	else if (op >> 3 != 5) /* not a store */
		register_forget(decoder, rt);
}

/* Whether @word has a delay slot. */
static bool decode_branch(struct decoder *decoder, uint32_t word, struct insn *insn)
{
	unsigned op = word >> 26, rs = bits(word, 21, 5), rt = bits(word, 16, 5);
	uint64_t next = decoder->at + 4;
	struct value near = constant(decoder, next + displacement(word, 16) * 4);

	if (op == OP_J || op == OP_JAL)
		transfer(insn, op == OP_J ? FLOW_JUMP : FLOW_CALL,
			 constant(decoder, (next & ~0x0fffffffULL) | bits(word, 0, 26) << 2));
	else if (op == OP_SPECIAL && (bits(word, 0, 6) == FN_JR || bits(word, 0, 6) == FN_JALR))
		transfer(insn,
			 bits(word, 11, 5) ? FLOW_CALL
			 : rs == RA	   ? FLOW_RETURN
					   : FLOW_JUMP,
			 get(decoder, rs));
	else if (op == OP_REGIMM && !(rt & 0x0c))
		transfer(insn, rt & 0x10 ? FLOW_CALL : FLOW_BRANCH, near);
	else if (op == OP_BEQ && !rs && !rt)
		transfer(insn, FLOW_JUMP, near);
	else if (((op & 0x2c) == OP_BEQ && (!(op & 2) || !rt)) || (op == OP_COP1 && rs == 8))
		transfer(insn, FLOW_BRANCH, near);
	else
		return false;
	return true;
}

static struct carried *carried_to(struct decoder *decoder, uint64_t address)
{
	return &decoder->carried[address / 4 % ARRAY_SIZE(decoder->carried)];
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	bool big_endian = decoder->target->big_endian;
	uint32_t word = fetch(decoder, 0, 4, big_endian), slot = fetch(decoder, 4, 4, big_endian);
	unsigned op = word >> 26;

	if (decoder->compact)
		return 0;
	if (decoder->at == decoder->code.address) {
		memset(decoder->carried, 0, sizeof(decoder->carried));
		register_set(decoder, T9, constant(decoder, decoder->at));
	} else if (!get(decoder, T9).kind && carried_to(decoder, decoder->at)->to == decoder->at) {
		register_set(decoder, T9, carried_to(decoder, decoder->at)->value);
	}
	if ((op == OP_BC || op == OP_BALC) && decoder->target->flags >> 28 >= ARCH_32R6) {
		transfer(insn, op == OP_BC ? FLOW_JUMP : FLOW_CALL,
			 constant(decoder, decoder->at + 4 + displacement(word, 26) * 4));
		return 4;
	}
	if (!decode_branch(decoder, word, insn)) {
		insn->flow = word ? FLOW_NEXT : FLOW_FILL;
		track(decoder, word);
		return 4;
	}
	/* A stub may leave its delay slot to the first instruction of the next. */
	if (decoder->in_stub &&
	    (slot >> 26 == OP_LUI || !region_at(&decoder->code, decoder->at, 8)))
		return 4;
	track(decoder, slot);
	if (insn->flow != FLOW_CALL && insn->to.kind == VALUE_CONSTANT &&
	    get(decoder, T9).kind == VALUE_LOADED)
		*carried_to(decoder, insn->to.address) =
			(struct carried){ insn->to.address, get(decoder, T9) };
	return 8;
}

const struct machine machine_mips = {
	.number = EM_MIPS,
	.alignment = 4,
	.call_size = 8,
	.got_bias = 0x7ff0,
	.decode = decode,
};
