/*
 * x86-64 and i386. Zydis knows the length of every instruction, but takes ten times as long over
 * one as a table does, so the common integer instructions are measured here.
 */
#include <Zydis/Zydis.h>
#include <elf.h>

#include "base/simd.h"
#include "machine/decoder.h"

enum {
	LONGEST = 15,
	MOST_READ = 2 * LONGEST + 2, /* from where an instruction starts */
	CALL_SIZE = 5,
	CALL = 0xe8,
	TWO_BYTE = 0x100, /* added to an opcode that follows 0x0f */
	EBX = 3,
};

/*
 * What follows each opcode: '.' nothing, 'b' a byte, 'z' four bytes, 'm' a ModRM operand, 'B' and
 * 'Z' that and then a byte or four. 'j', 'J' and 'x' are as 'b', 'z' and 'm', where control may go
 * elsewhere or a table be named. 'p' is a prefix, and '?' is left to Zydis.
 */
static const char shapes[] = "mmmmbz??mmmmbz??mmmmbz??mmmmbz??mmmmbzp?mmmmbzp?mmmmbzp?mmmmbzp?"
			     "................................???mppppzZbB????jjjjjjjjjjjjjjjj"
			     "BZ?Bmmmmmmmm?x??..........?.....????....bz......bbbbbbbbzzzzzzzz"
			     "BB?.??BZ?.??.b??mmmm????????????bbbb????JJ?j????p?pp..??......?x"
			     "???????????.????mm????????????mm????????mm??????????????????????"
			     "mmmmmmmmmmmmmmmm???????mmm??mm??????????????????????????????????"
			     "JJJJJJJJJJJJJJJJmmmmmmmmmmmmmmmm???m???????????m??????mm??????mm"
			     "????????????????????????????????????????????????????????????????";

static const struct shape {
	uint8_t immediate, modrm_mask;
	bool known, notable;
} traits[128] = {
	['.'] = { 0, 0, true, false },	  ['b'] = { 1, 0, true, false },
	['z'] = { 4, 0, true, false },	  ['m'] = { 0, 0xff, true, false },
	['B'] = { 1, 0xff, true, false }, ['Z'] = { 4, 0xff, true, false },
	['j'] = { 1, 0, true, true },	  ['J'] = { 4, 0, true, true },
	['x'] = { 0, 0xff, true, true },
};

struct parts {
	const uint8_t *bytes;
	const uint8_t *operands; /* what follows the opcode */
	unsigned opcode, rex;
	struct shape shape;
	bool narrow;  /* it has an operand-size prefix */
	bool unusual; /* it has a prefix that changes what an address means */
	bool wide;    /* the code is 64-bit */
};

ALWAYS_INLINE struct parts split(const uint8_t *bytes, bool wide)
{
	struct parts parts = { .bytes = bytes, .wide = wide };
	const uint8_t *at = bytes;

	for (; shapes[*at] == 'p' && at < bytes + LONGEST; at++) {
		parts.narrow |= *at == 0x66;
		parts.unusual |= *at == 0x64 || *at == 0x65 || *at == 0x67;
	}

	/* Here and in the sizes, arithmetic stands for branches that could not be predicted. */
	unsigned has_rex = wide && *at >> 4 == 4, escaped = at[has_rex] == 0x0f;

	parts.rex = *at & -has_rex;
	parts.opcode = at[has_rex + escaped] + TWO_BYTE * escaped;
	parts.operands = at + has_rex + escaped + 1;
	parts.shape = traits[(size_t)shapes[parts.opcode]];
	return parts;
}

ALWAYS_INLINE unsigned modrm_size(const uint8_t *modrm)
{
	unsigned mod = *modrm >> 6, rm = *modrm & 7U, indexed = (mod != 3) & (rm == 4);
	unsigned base = modrm[indexed] & 7U;

	return 1 + indexed + (mod == 1) + 4U * (bool)((mod == 2) | ((mod == 0) & (base == 5)));
}

static unsigned ask_zydis(const struct parts *parts)
{
	ZydisDecoder zydis;
	ZydisDecodedInstruction decoded;

	ZydisDecoderInit(&zydis,
			 parts->wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
			 parts->wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
	ZydisDecoderEnableMode(&zydis, ZYDIS_DECODER_MODE_MINIMAL, ZYAN_TRUE);
	return ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&zydis, nullptr, parts->bytes, LONGEST,
							  &decoded))
		       ? decoded.length
		       : 0;
}

/* 0 if it must be left to Zydis. */
ALWAYS_INLINE unsigned size_by_table(const struct parts *parts)
{
	struct shape shape = parts->shape;
	unsigned movabs = parts->rex >> 3 & (parts->opcode >> 3 == 0xb8 >> 3);

	if (!shape.known || parts->unusual || (parts->narrow && shape.immediate == 4) ||
	    (parts->opcode >> 4 == 4 && parts->rex) ||
	    (parts->opcode == 0xff && bits(*parts->operands, 3, 3) == 7))
		return 0;
	return (unsigned)(parts->operands - parts->bytes) +
	       (modrm_size(parts->operands) & shape.modrm_mask) + shape.immediate + 4 * movabs;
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
		return (struct value){};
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
	return (struct value){};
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
		     struct insn *insn)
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

/* @size bytes from @offset in @code; near its end, a copy in @tail that goes on with zeros. */
ALWAYS_INLINE const uint8_t *padded(const struct region *code, uint64_t offset, uint8_t *tail,
				    size_t size)
{
	if (code->size - offset >= size)
		return code->bytes + offset;
	return memcpy(memset(tail, 0, size), code->bytes + offset, code->size - offset);
}

static unsigned decode(struct decoder *decoder, struct insn *insn)
{
	uint8_t tail[MOST_READ];
	const uint8_t *bytes =
		padded(&decoder->code, decoder->at - decoder->code.address, tail, sizeof(tail));
	struct parts parts = split(bytes, decoder->target->machine == &machine_x86_64);
	unsigned size = size_by_table(&parts);

	if (!size)
		size = ask_zydis(&parts);
	if (size)
		classify(decoder, &parts, size, insn);
	return size;
}

/* Whether classify() could find a call, a jump out or a table. @end is an offset in the code. */
ALWAYS_INLINE bool may_exit(const struct parts *parts, uint64_t end, uint64_t code_size)
{
	if (!parts->shape.notable)
		return false;
	if (parts->shape.modrm_mask)
		return parts->opcode == 0xff || (*parts->operands & 0xc7) == 5;
	if (parts->shape.immediate == 1)
		return end + displacement(*parts->operands, 8) >= code_size;
	return parts->opcode == CALL || end + disp32(parts->operands) >= code_size;
}

static void skip_to_exit(struct decoder *decoder)
{
	struct region code = decoder->code;
	uint64_t offset = decoder->at - code.address;

	while (offset + MOST_READ <= code.size) {
		struct parts parts = split(code.bytes + offset, true);
		unsigned size = size_by_table(&parts);

		if (!size || may_exit(&parts, offset + size, code.size))
			break;
		offset += size;
	}
	decoder->at = code.address + offset;
}

/* Sixteen places at once: few have both the opcode and the right first byte of the displacement. */
static uint64_t find_call(const struct region *code, uint64_t first, uint64_t last, uint64_t callee)
{
	const bytes16 places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };

	first = MAX(first, code->address + CALL_SIZE);
	last = MIN(last, code->address + code->size);
	if (first > last || code->size < CALL_SIZE)
		return 0;
	for (uint64_t done = 0; done <= last - first; done += sizeof(places)) {
		uint64_t next = first + done, offset = next - CALL_SIZE - code->address;
		uint8_t tail[sizeof(places) + CALL_SIZE];
		const uint8_t *at = padded(code, offset, tail, sizeof(tail));
		unsigned likely = simd_bits(
			(bytes16)((simd_load(at) == CALL) &
				  (simd_load(at + 1) == (uint8_t)(callee - next) - places)));

		for (; likely; likely &= likely - 1) {
			unsigned i = (unsigned)__builtin_ctz(likely);

			if (i <= last - next &&
			    (uint32_t)(next + i + disp32(at + i + 1)) == (uint32_t)callee)
				return next + i;
		}
	}
	return 0;
}

/* A direct call, or one through the GOT. */
static bool ends_with_usual_call(const struct region *code, uint64_t end)
{
	const uint8_t *bytes = region_at(code, end - CALL_SIZE - 1, CALL_SIZE + 1);

	return bytes && (bytes[1] == CALL || (bytes[0] == 0xff && bytes[1] == 0x15));
}

const struct machine machine_x86_64 = {
	.number = EM_X86_64,
	.alignment = 1,
	.call_size = CALL_SIZE,
	.decode = decode,
	.skip_to_exit = skip_to_exit,
	.find_call = find_call,
	.ends_with_usual_call = ends_with_usual_call,
};

const struct machine machine_i386 = {
	.number = EM_386,
	.lasting = UINT32_MAX, /* only the GOT's address is ever noted */
	.alignment = 1,
	.call_size = CALL_SIZE,
	.decode = decode,
	.find_call = find_call,
	.ends_with_usual_call = ends_with_usual_call,
};
