/*
 * x86-64 and i386. Zydis knows the length of every instruction, but takes ten times as long over
 * one as a table does, so the common integer instructions are measured here.
 */
#include <Zydis/Zydis.h>
#include <elf.h>

#include "machine/decoder.h"

enum {
	LONGEST = 15,
	CALL_SIZE = 5,
	CALL = 0xe8,
	TWO_BYTE = 0x100, /* added to an opcode that follows 0x0f */
	EBX = 3,
};

/*
 * What follows each opcode: '.' nothing, 'b' a byte, 'z' four bytes, 'm' a ModRM operand, 'B' and
 * 'Z' that and then a byte or four. 'p' is a prefix, and '?' is left to Zydis.
 */
static const char shapes[] = "mmmmbz??mmmmbz??mmmmbz??mmmmbz??mmmmbzp?mmmmbzp?mmmmbzp?mmmmbzp?"
			     "................................???mppppzZbB????bbbbbbbbbbbbbbbb"
			     "BZ?Bmmmmmmmm?m??..........?.....????....bz......bbbbbbbbzzzzzzzz"
			     "BB?.??BZ?.??.b??mmmm????????????bbbb????zz?b????p?pp..??......?m"
			     "???????????.????mm????????????mm????????mm??????????????????????"
			     "mmmmmmmmmmmmmmmm???????mmm??mm??????????????????????????????????"
			     "zzzzzzzzzzzzzzzzmmmmmmmmmmmmmmmm???m???????????m??????mm??????mm"
			     "????????????????????????????????????????????????????????????????";

struct parts {
	const uint8_t *bytes;
	const uint8_t *operands; /* what follows the opcode */
	unsigned opcode, rex;
	bool narrow;  /* it has an operand-size prefix */
	bool unusual; /* it has a prefix that changes what an address means */
	bool wide;    /* the code is 64-bit */
};

static struct parts split(const uint8_t *bytes, bool wide)
{
	struct parts parts = { .bytes = bytes, .wide = wide };
	const uint8_t *at = bytes;

	for (; shapes[*at] == 'p' && at < bytes + LONGEST; at++) {
		parts.narrow |= *at == 0x66;
		parts.unusual |= *at == 0x64 || *at == 0x65 || *at == 0x67;
	}
	if (wide && *at >> 4 == 4)
		parts.rex = *at++;
	parts.opcode = *at++;
	if (parts.opcode == 0x0f)
		parts.opcode = TWO_BYTE + *at++;
	parts.operands = at;
	return parts;
}

static unsigned modrm_size(const uint8_t *modrm)
{
	unsigned mod = *modrm >> 6, rm = *modrm & 7U;
	unsigned indexed = mod != 3 && rm == 4, base = indexed ? modrm[1] & 7U : rm;

	return 1 + indexed + (mod == 1) + 4U * (mod == 2 || (mod == 0 && base == 5));
}

static unsigned ask_zydis(const struct parts *parts)
{
	ZydisDecoder zydis;
	ZydisDecodedInstruction decoded;

	ZydisDecoderInit(&zydis,
			 parts->wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 parts->wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisDecoderEnableMode(&zydis, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	return ZYAN_SUCCESS(
		       ZydisDecoderDecodeInstruction(&zydis, NULL, parts->bytes, LONGEST, &decoded))
		       ? decoded.length
		       : 0;
}

static unsigned size_of(const struct parts *parts)
{
	unsigned size = (unsigned)(parts->operands - parts->bytes);
	char shape = shapes[parts->opcode];

	if (parts->unusual || (parts->rex && parts->opcode >> 4 == 4) ||
	    (parts->narrow && (shape == 'z' || shape == 'Z')) ||
	    (parts->opcode == 0xff && bits(*parts->operands, 3, 3) == 7))
		return ask_zydis(parts);
	if (shape == 'm' || shape == 'B' || shape == 'Z')
		size += modrm_size(parts->operands);
	else if (shape == '?' || shape == 'p')
		return ask_zydis(parts);
	if (parts->rex & 8 && parts->opcode >> 3 == 0xb8 >> 3) /* movabs */
		return size + 8;
	return size + (shape == 'b' || shape == 'B') + 4U * (shape == 'z' || shape == 'Z');
}

static uint64_t disp32(const uint8_t *bytes)
{
	return displacement(load_uint(bytes, 4, false), 32);
}

/* The address of a memory operand, where the instruction alone gives it. */
static struct value operand_address(const struct decoder *decoder, const struct parts *parts,
				    uint64_t next)
{
	unsigned mod = *parts->operands >> 6, rm = *parts->operands & 7U;
	uint64_t disp = disp32(parts->operands + 1);

	if (parts->unusual)
		return (struct value){ 0 };
	if (mod == 0 && rm == 5)
		return constant(decoder, (parts->wide ? next : 0) + disp);
	/*
	 * i386 reaches its GOT through any register. No compiler spends four bytes on a small
	 * displacement unless the linker is to fill it in, and no table of methods runs backwards.
	 */
	if (!parts->wide && mod == 2 && rm != 4 && decoder->got_pointer &&
	    ((int64_t)disp <= INT8_MAX || (decoder->in_stub && rm == EBX) ||
	     register_get(decoder, rm).kind))
		return constant(decoder, decoder->got_pointer + disp);
	return (struct value){ 0 };
}

/* lea 0(%esi), %esi and the like, which pad 32-bit code. */
static bool is_idle_lea(const struct parts *parts, unsigned size)
{
	const uint8_t *at = parts->operands;
	unsigned reg = bits(*at, 3, 3), mod = *at >> 6;

	if ((*at & 7) == 4 && bits(*++at, 3, 3) != 4)
		return false;
	if ((*at & 7U) != reg || mod == 0)
		return false;
	while (++at < parts->bytes + size) {
		if (*at)
			return false;
	}
	return true;
}

static void classify(struct decoder *decoder, const struct parts *parts, unsigned size,
		     struct instruction *insn)
{
	uint64_t next = decoder->at + size;
	unsigned reg = bits(*parts->operands, 3, 3);

	switch (parts->opcode) {
	case 0x70 ... 0x7f:
	case 0xeb:
		transfer(insn, parts->opcode == 0xeb ? FLOW_JUMP : FLOW_BRANCH,
			 constant(decoder, next + displacement(*parts->operands, 8)));
		break;
	case CALL:
	case 0xe9:
	case TWO_BYTE + 0x80 ... TWO_BYTE + 0x8f:
		if (parts->operands + 4 == parts->bytes + size)
			transfer(insn,
				 parts->opcode == CALL	 ? FLOW_CALL
				 : parts->opcode == 0xe9 ? FLOW_JUMP
							 : FLOW_BRANCH,
				 constant(decoder, next + disp32(parts->operands)));
		break;
	case 0xff:
		if (reg >= 2 && reg <= 5)
			transfer(insn, reg < 4 ? FLOW_CALL : FLOW_JUMP,
				 value_load(decoder, operand_address(decoder, parts, next), 0));
		break;
	case 0xc2:
	case 0xc3:
		insn->flow = FLOW_RETURN;
		break;
	case 0x00:
		insn->flow = *parts->operands ? FLOW_NEXT : FLOW_FILL;
		break;
	case 0x90:
	case 0xcc:
	case TWO_BYTE + 0x1f:
		insn->flow = FLOW_FILL;
		break;
	case 0x81:
		/* The addition that turns a return address into the GOT's. */
		if (!parts->wide && *parts->operands >> 3 == 0xc0 >> 3 &&
		    (uint32_t)(decoder->at + disp32(parts->operands + 1) - decoder->got_pointer) <=
			    1)
			register_set(decoder, *parts->operands & 7U,
				     constant(decoder, decoder->got_pointer));
		break;
	case 0x8d:
		/* Compilers for Windows put a function's jump tables after its code. */
		if (parts->wide && (*parts->operands & 0xc7) == 5)
			decoder_mark_table(decoder, next + disp32(parts->operands + 1), 4, 1);
		else if (!parts->wide && is_idle_lea(parts, size))
			insn->flow = FLOW_FILL;
		break;
	default:
		break;
	}
}

static unsigned decode(struct decoder *decoder, struct instruction *insn)
{
	uint8_t tail[2 * LONGEST + 2];
	const uint8_t *bytes = region_at(&decoder->code, decoder->at, sizeof(tail));

	if (!bytes) {
		uint64_t offset = decoder->at - decoder->code.address;

		memset(tail, 0, sizeof(tail));
		bytes = memcpy(tail, decoder->code.bytes + offset, decoder->code.size - offset);
	}

	struct parts parts = split(bytes, decoder->target->machine == &machine_x86_64);
	unsigned size = size_of(&parts);

	if (size)
		classify(decoder, &parts, size, insn);
	return size;
}

static uint64_t find_call(const struct region *code, uint64_t first, uint64_t last, uint64_t callee)
{
	first = MAX(first, code->address + CALL_SIZE);
	last = MIN(last, code->address + code->size);
	if (first > last || code->size < CALL_SIZE)
		return 0;

	const uint8_t *at = code->bytes + (first - CALL_SIZE - code->address);

	for (const uint8_t *end = at + (last - first) + 1;
	     (at = memchr(at, CALL, (size_t)(end - at))); at++) {
		uint64_t next = code->address + (uint64_t)(at - code->bytes) + CALL_SIZE;

		if ((uint32_t)(next + disp32(at + 1)) == (uint32_t)callee)
			return next;
	}
	return 0;
}

const struct machine machine_x86_64 = {
	.number = EM_X86_64,
	.alignment = 1,
	.call_size = CALL_SIZE,
	.decode = decode,
	.find_call = find_call,
};

const struct machine machine_i386 = {
	.number = EM_386,
	.lasting = UINT32_MAX, /* only the GOT's address is ever noted */
	.alignment = 1,
	.call_size = CALL_SIZE,
	.decode = decode,
	.find_call = find_call,
};
