/* Random symbol tables and histograms, against slow models of the rules. */
#include "support.h"

#include "binary/function_names.h"
#include "format/gmon/gnu.h"
#include "symbolize/bin_split.h"
#include "symbolize/load_bias.h"

enum {
	TEXT = 0x1000,
	TEXT_SIZE = 400,
	SYMBOLS = 12,
};

static void spans_give_the_range_that_starts_last(void **)
{
	uint64_t seed = 1;

	for (unsigned round = 0; round < 300; round++) {
		struct span given[SYMBOLS];
		struct spans spans = {};

		for (uint32_t i = 0; i < SYMBOLS; i++) {
			given[i].start = random_below(&seed, 100);
			given[i].end = given[i].start + random_below(&seed, 30);
			spans_add(&spans, given[i].start, given[i].end, i);
		}
		spans_build(&spans);
		for (uint64_t at = 0; at < 140; at++) {
			struct span found = spans_find(&spans, at);
			uint32_t expected = NO_ID;

			for (uint32_t i = 0; i < SYMBOLS; i++) {
				if (given[i].start <= at && at < given[i].end &&
				    (expected == NO_ID || given[i].start >= given[expected].start))
					expected = i;
			}
			assert_int_equal(found.id, expected);
			assert_true(found.start <= at && at < found.end);
		}
		spans_free(&spans);
	}
}

/* Lay out functions with and without sizes, and note in @owner whose each byte is, from 1. */
static void random_text(uint64_t *seed, struct binary *binary, uint8_t owner[TEXT_SIZE])
{
	*binary = (struct binary){};
	memset(owner, 0, TEXT_SIZE);
	vec_add(&binary->sections, (struct section){ TEXT, TEXT_SIZE, nullptr, ".text" });
	for (uint64_t i = 1, at = 0; i <= SYMBOLS; i++) {
		uint64_t size = 1 + random_below(seed, 20), gap = random_below(seed, 8);
		bool sized = random_below(seed, 3);

		symtab_add(&binary->symtab,
			   (struct symbol){ .address = TEXT + at,
					    .end = TEXT + (sized ? at + size : TEXT_SIZE),
					    .raw = "f",
					    .flags = sized ? SYMBOL_SIZED : 0 });
		memset(owner + at, (int)i,
		       sized	      ? size
		       : i == SYMBOLS ? TEXT_SIZE - at
				      : size + gap);
		at += size + gap;
	}
	symtab_build(&binary->symtab);
}

static void a_bin_is_cut_where_sizes_say_and_names_are_unique(void **)
{
	uint64_t seed = 2;

	for (unsigned round = 0; round < 500; round++) {
		uint64_t start = random_below(&seed, TEXT_SIZE - 64),
			 size = 1 + random_below(&seed, 64);
		uint64_t expected[SYMBOLS + 1] = {}, found[SYMBOLS + 1] = {};
		struct bin_parts parts = {};
		struct strings names = {};
		uint8_t owner[TEXT_SIZE];
		struct binary binary;

		random_text(&seed, &binary, owner);
		for (uint64_t at = start; at < start + size; at++)
			expected[owner[at]]++;
		bin_split(&parts, &binary, nullptr, TEXT + start, size);
		vec_each(part, &parts.list)
			found[part->function ? part->function - binary.symtab.symbols.v + 1 : 0] +=
				part->size;
		assert_memory_equal(found + 1, expected + 1, SYMBOLS * sizeof(*found));
		assert_true(parts.size > 0 && found[0] <= expected[0]);
		vec_each(symbol, &binary.symtab.symbols)
			strings_add(&names, symtab_name(&binary.symtab, symbol));
		assert_int_equal(names.keys.n, SYMBOLS);
		strings_free(&names);
		vec_free(&parts.list);
		vec_free(&binary.sections);
		symtab_free(&binary.symtab);
	}
}

static void bins_hold_the_addresses_that_glibc_counts_in_them(void **)
{
	uint64_t seed = 3;

	for (unsigned round = 0; round < 5000; round++) {
		unsigned pointer = round % 2 ? 4 : 8;
		uint64_t range = 4 * (8 + random_below(&seed, 1U << (4 + round % 20)));
		uint64_t bytes = (range / 2 + pointer - 1) / pointer * pointer,
			 pc = random_below(&seed, range);
		uint64_t scale = (uint64_t)((float)bytes / (float)range * 65536),
			 bin = pc / 2 * scale / 65536;
		struct histogram hist = { .low = TEXT, .high = TEXT + range, .bins = bytes / 2 };

		hist.scale = gnu_scale(&hist, pointer);
		assert_true(histogram_bin_start(&hist, bin) <= TEXT + pc);
		assert_true(histogram_bin_start(&hist, bin + 1) > TEXT + pc);
		assert_int_equal(histogram_bin_of(&hist, TEXT + pc), bin);
	}
}

static void only_a_histogram_that_misses_etext_is_refused(void **)
{
	uint64_t seed = 4, shift;
	struct error err;

	for (unsigned round = 0; round < 2000; round++) {
		uint64_t load = round % 2 ? 4096 * random_below(&seed, 1UL << 34) : 0;
		struct binary binary = { .path = "prog",
					 .machine = EM_X86_64,
					 .entry = TEXT,
					 .glibc_profiling = true,
					 .etext = 0x4000 + random_below(&seed, 1 << 20) };
		struct histogram hist = { .low = load + (round % 4 < 2 ? 0 : TEXT),
					  .high = load + (binary.etext + 3) / 4 * 4,
					  .origin = ORIGIN_GNU };

		assert_int_equal(load_bias_find(&hist, &binary, &shift, &err), 0);
		assert_int_equal(shift, load);
		binary.etext += 4 + random_below(&seed, 4000);
		assert_int_equal(load_bias_find(&hist, &binary, &shift, &err), -1);
		binary.glibc_profiling = false;
		assert_int_equal(load_bias_find(&hist, &binary, &shift, &err), 0);
	}
}

/* Each of the template's arguments is a function type that takes the one before it twice. */
static void a_name_that_stands_for_a_huge_instance_takes_little_memory(void **)
{
	struct demangler demangler = {};
	struct output raw = {};

	output_str(&raw, STR("_Z1f1AI7000"));
	output_repeat(&raw, 'x', 7000);
	for (const char *id = "0123456789AB"; *id; id++)
		output_printf(&raw, "FvS%c_S%c_E", *id, *id);
	output_char(&raw, 'E');

	struct str name = demangle(&(struct naming){}, output_bytes(&raw), &demangler);

	assert_true(str_eq(name, output_bytes(&raw)));
	assert_in_range(demangler.instances.printed.buffer.cap, 0, 8 << 20);
	demangler_free(&demangler);
	output_free(&raw);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(spans_give_the_range_that_starts_last),
		cmocka_unit_test(a_bin_is_cut_where_sizes_say_and_names_are_unique),
		cmocka_unit_test(bins_hold_the_addresses_that_glibc_counts_in_them),
		cmocka_unit_test(only_a_histogram_that_misses_etext_is_refused),
		cmocka_unit_test(a_name_that_stands_for_a_huge_instance_takes_little_memory),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
