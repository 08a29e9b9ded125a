#include <Zydis/Zydis.h>
#include <elf.h>

#include "machine/decoder.h"
#include "support.h"

enum {
	START = 0x1000,
};

static struct target target_of(unsigned number, unsigned pointer, bool big_endian)
{
	return (struct target){ .machine = machine_find(number),
				.pointer = pointer,
				.big_endian = big_endian };
}

/* The calls in @code at START, each as its target in hex, with "*" before one that is loaded. */
static void assert_calls(struct target target, bool compact, struct str code, const char *expected)
{
	struct decoder decoder = { .target = &target };
	struct output calls = {};
	struct arena arena = {};

	decoder_start(&decoder, (struct region){ START, code.len, (const uint8_t *)code.p },
		      compact);
	for (struct insn insn; decoder_next(&decoder, &insn);) {
		if (insn.flow == FLOW_CALL)
			output_str(&calls,
				   insn.to.kind == VALUE_UNKNOWN
					   ? STR("? ")
					   : arena_printf(&arena, "%s%x ",
							  insn.to.kind == VALUE_LOADED ? "*" : "",
							  (unsigned)insn.to.address));
	}
	assert_str_equal(output_bytes(&calls), expected);
	decoder_free(&decoder);
	output_free(&calls);
	arena_free(&arena);
}

static void vax_calls_in_every_mode(void **)
{
	assert_calls(target_of(EM_VAX, 4, false), false,
		     STR("\xfb\x00\xaf\x10"			    /* calls $0, 0x1014 */
			 "\xfb\x8f\x64\x00\x00\x00\xcf\xf0\xff"	    /* calls $100, 0xffd */
			 "\xfa\x6c\x9f\x00\x20\x00\x00"		    /* callg (ap), *$0x2000 */
			 "\xfb\x01\xbf\x08"			    /* calls $1, *0x1020 */
			 "\xfb\x01\x42\xef\x00\x00\x00\x00"	    /* calls $1, 0x1020[r2] */
			 "\x7d\x8f\xfb\x00\x60\xfb\x00\x60\0\0\x50" /* movq $..., r0 */
			 "\xcf\x50\x00\x01\xfb\x00\xfa\x00"	  /* casel r0, $0, $1; its table */
			 "\xfd\x50\x8f\xfb\x00\x60\0\0\0\0\0\x50" /* movg $..., r0 */
			 "\x30\x00\x01"),			  /* bsbw 0x1142 */
		     "1014 ffd 2000 *1020 ? 1142 ");
}

static void m68k_calls_in_every_mode(void **)
{
	assert_calls(target_of(EM_68K, 4, true), false,
		     STR("\x61\x10"			    /* bsr.s */
			 "\x61\x00\xff\xf0"		    /* bsr.w */
			 "\x61\xff\x00\x01\x00\x00"	    /* bsr.l */
			 "\x4e\xb8\x80\x00"		    /* jsr to a short address */
			 "\x4e\xba\x00\x20"		    /* jsr 0x20(pc) */
			 "\x4e\xbb\x01\x70\x00\x00\x10\x00" /* the same, long */
			 "\x4e\xa8\x61\x02"		    /* jsr 0x6102(a0) */
			 "\x20\x3c\x4e\x90\x4e\x90"	    /* move.l #0x4e904e90, d0 */
			 "\x4e\x80"),			    /* jsr d0, which is invalid */
		     "1012 ff4 11008 ffff8000 1032 2016 ? ");
}

static void literals_are_not_calls(void **)
{
	assert_calls(target_of(EM_ARM, 4, false), true,
		     STR("\x00\x48"	    /* ldr r0, 0x1004 */
			 "\x01\xe0"	    /* b 0x1008 */
			 "\x98\x47\x98\x47" /* reads as blx r3, twice */
			 "\x00\xf0\x02\xf8"),
		     "1010 ");
	assert_calls(target_of(EM_AARCH64, 8, false), false,
		     STR("\x40\x00\x00\x18" /* ldr w0, 0x1008 */
			 "\x02\x00\x00\x14" /* b 0x100c */
			 "\x01\x00\x00\x94" /* reads as bl */
			 "\x04\x00\x00\x94"),
		     "101c ");
}

static void x86_lengths_agree_with_zydis(void **)
{
	uint64_t seed = 1;

	for (int round = 0; round < 400000; round++) {
		static const uint8_t leads[] = { 0x0f, 0x66, 0x48, 0xf3, 0x67, 0x41 };
		bool wide = round % 2;
		struct target target = target_of(wide ? EM_X86_64 : EM_386, wide ? 8 : 4, false);
		struct decoder decoder = { .target = &target };
		uint64_t words[] = { random_next(&seed), random_next(&seed) };
		uint8_t *bytes = (uint8_t *)words;
		ZydisDecodedInstruction theirs;
		struct insn ours;
		ZydisDecoder zydis;

		for (uint64_t i = random_below(&seed, 4); i--;)
			bytes[i] = leads[random_below(&seed, sizeof(leads))];
		ZydisDecoderInit(&zydis,
				 wide ? ZYDIS_MACHINE_MODE_LONG_64 : ZYDIS_MACHINE_MODE_LEGACY_32,
				 wide ? ZYDIS_STACK_WIDTH_64 : ZYDIS_STACK_WIDTH_32);
		if (!ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&zydis, nullptr, bytes,
								sizeof(words), &theirs)))
			continue;
		decoder_start(&decoder, (struct region){ START, sizeof(words), bytes }, false);
		assert_true(decoder_next(&decoder, &ours));
		assert_int_equal(ours.end - START, theirs.length);
		if (ours.flow == FLOW_CALL)
			assert_int_equal(theirs.mnemonic, ZYDIS_MNEMONIC_CALL);
		decoder_free(&decoder);
	}
}

static void any_bytes_decode_forwards_and_within_bounds(void **)
{
	uint64_t seed = 2;

	for (unsigned round = 0; round < 2000 * 256; round++) {
		struct target target = target_of(round % 256, round & 256 ? 8 : 4, round & 512);

		if (!target.machine)
			continue;

		struct decoder decoder = { .target = &target, .in_stub = round & 1024 };
		size_t size = 1 + random_below(&seed, 200);
		uint8_t *bytes = mem_zero(size, 1);
		uint64_t at = START;

		for (size_t i = 0; i < size; i++)
			bytes[i] = (uint8_t)random_next(&seed);
		decoder_start(&decoder, (struct region){ START, size, bytes }, round & 2048);
		for (struct insn insn; decoder_next(&decoder, &insn); at = insn.end) {
			assert_in_range(insn.address, at, insn.end - 1);
			assert_in_range(insn.end, at + 1, START + size);
		}
		decoder_free(&decoder);
		free(bytes);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(vax_calls_in_every_mode),
		cmocka_unit_test(m68k_calls_in_every_mode),
		cmocka_unit_test(literals_are_not_calls),
		cmocka_unit_test(x86_lengths_agree_with_zydis),
		cmocka_unit_test(any_bytes_decode_forwards_and_within_bounds),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
