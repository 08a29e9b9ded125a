/* The stream's reader and writer, on random records that printf() has laid out. */
#include "support.h"

#include <inttypes.h>

#include "stream/reader.h"
#include "stream/writer.h"

/* The same records twice: as the writer must leave them, and as a person might. */
struct texts {
	struct output clean, untidy;
	uint64_t callers_seed; /* of the frames that the last stack ended with */
	uint64_t seed;
};

static bool one_in(struct texts *texts, uint64_t n)
{
	return !random_below(&texts->seed, n);
}

static uint64_t any_number(struct texts *texts)
{
	return random_next(&texts->seed) >> random_below(&texts->seed, 64);
}

static void add_field(struct texts *texts, const char *text)
{
	output_printf(&texts->clean, "\t%s", text);
	output_printf(&texts->untidy, "\t%s", text);
}

/* Lengths on both sides of every vector's size, and bytes that look like other fields. */
static void add_name(struct texts *texts)
{
	char name[128] = "-";
	size_t len = 2 + random_below(&texts->seed, one_in(texts, 4) ? sizeof(name) - 2 : 18);

	for (size_t i = 0, known = !one_in(texts, 3); known && i < len; i++)
		name[i] = "-0x+a \xc3\xff~"[random_below(&texts->seed, i + 1 < len ? 9 : 5)];
	add_field(texts, name);
}

static void add_number(struct texts *texts, uint64_t number)
{
	if (!number) {
		add_field(texts, "-");
		return;
	}
	output_printf(&texts->clean, "\t%" PRIu64, number);
	output_printf(&texts->untidy, "\t%0*" PRIu64, one_in(texts, 9) ? 25 : 1, number);
}

static void add_frame(struct texts *texts)
{
	const char *plus = one_in(texts, 4) ? "+" : one_in(texts, 9) ? "_text+" : "";
	uint64_t address = any_number(texts);

	add_name(texts);
	if (one_in(texts, 9)) {
		add_field(texts, "-");
	} else {
		output_printf(&texts->clean, "\t%s0x%" PRIx64, plus, address);
		output_printf(&texts->untidy, "\t%s0X%0*" PRIX64, plus,
			      (int)random_below(&texts->seed, 20), address);
	}
	if (one_in(texts, 9))
		add_field(texts, "tail");
	else
		add_number(texts, any_number(texts));
	add_name(texts);
	add_name(texts);
	add_number(texts, one_in(texts, 2) ? 0 : (uint32_t)any_number(texts));
}

/* Some of the frames that earlier stacks ended with, as the reader and the writer reuse those. */
static void add_callers(struct texts *texts)
{
	size_t depth = random_below(&texts->seed, one_in(texts, 30) ? 300 : 9);
	uint64_t seed = texts->seed;

	while (depth--) {
		texts->seed = texts->callers_seed + depth * 977;
		add_frame(texts);
	}
	texts->seed = seed;
}

static void add_record(struct texts *texts, const char *unit)
{
	static const char *const kinds[] = { "sample", "block", "arc" };
	static const char *const endings[] = { "\r\n", " \n", "\t\n", "\n\n" };
	size_t kind = random_below(&texts->seed, 3);
	uint64_t count = any_number(texts);

	output_printf(&texts->clean, "%s\t%" PRIu64, kinds[kind], count);
	output_printf(&texts->untidy, "%s\t%" PRIu64 "%s", kinds[kind], count,
		      one_in(texts, 9) ? ".0" : "");
	add_field(texts, unit);
	for (size_t depth = 1 + kind / 2 + random_below(&texts->seed, one_in(texts, 30) ? 200 : 2);
	     depth--;)
		add_frame(texts);
	if (one_in(texts, 9))
		texts->callers_seed = random_next(&texts->seed);
	if (!one_in(texts, 4))
		add_callers(texts);
	output_char(&texts->clean, '\n');
	output_printf(&texts->untidy, "%s",
		      one_in(texts, 9) ? endings[random_below(&texts->seed, 4)] : "\n");
}

static void assert_rewritten_as(struct output *text, struct str expected)
{
	struct output out = {};
	struct writer writer;
	struct error err = {};

	writer_init(&writer, &out);
	out.buffer.n = 0;
	output_char(text, '\0');
	if (feed(text->buffer.v, &writer.sink, &err) < 0)
		fail_msg("%s", err.text);
	assert_int_equal(out.buffer.n, expected.len);
	assert_memory_equal(out.buffer.v, expected.p, expected.len);
	writer_close(&writer, -1);
	output_free(&out);
}

static void records_come_back_clean_however_they_were_spelled(void **)
{
	/* Some start as others do, and some are longer than the reader remembers. */
	static const char *const units[] = { "calls",
					     "seconds",
					     "seconds/10",
					     "seconds/100",
					     "cpu-clock:u*50000",
					     "cpu-clock:u*50001",
					     "cycles*7/3",
					     "faults@28",
					     "faults@2.5",
					     "an-event-with-a-very-long-name:u*1000",
					     "an-event-with-a-very-long-name:u*1001" };
	struct texts texts = { .seed = 1 };
	struct arena arena = {};

	output_str(&texts.untidy, STR("#prof 2\n#end\n"));
	for (size_t i = 0, unit = 0; i < 5000; i++) {
		unit = one_in(&texts, 3) ? random_below(&texts.seed, ARRAY_SIZE(units)) : unit;
		add_record(&texts, units[unit]);
	}

	struct str expected = arena_copy(&arena, output_bytes(&texts.clean));

	texts.clean.buffer.n = 0;
	output_printf(&texts.clean, "#prof 2\n%s#end\n", expected.p);
	assert_rewritten_as(&texts.clean, expected);
	assert_rewritten_as(&texts.untidy, expected);
	output_free(&texts.clean);
	output_free(&texts.untidy);
	arena_free(&arena);
}

static void a_bad_field_is_named_with_its_line(void **)
{
	static const char *const cases[][2] = {
		{ "sample|1|s|-|0x", "'0x' is not an address" },
		{ "sample|1|s|-|0x12g4", "'0x12g4' is not an address" },
		{ "sample|1|s|-|0x10000000000000000", "'0x10000000000000000' is not an address" },
		{ "sample|1|s|-|0x1|18446744073709551616", "'18446744073709551616' is not a size" },
		{ "sample|1|s|-|0x1|4|f|f.c|4294967296", "'4294967296' is not a line" },
		{ "sample|-|s|-", "'-' is not a count" },
		{ "sample|1|s/|-", "'s/' is not a unit" },
		{ "sample|1", "too few fields" },
		{ "sample|1|s|-|-|-|a\x7f", "control byte 0x7f" },
	};
	struct output ignored = {};
	struct writer writer;

	writer_init(&writer, &ignored);
	for (size_t i = 0; i < ARRAY_SIZE(cases); i++) {
		char *text = mem_printf(
			"sample|1|s|-\n# a note\nsample|1|s|-\r\nsample|1|s|-\n%s\n", cases[i][0]);
		char *message = mem_printf(":5: %s", cases[i][1]);
		struct error err;

		assert_int_equal(feed(text, &writer.sink, &err), -1);
		if (!strstr(err.text, message))
			fail_msg("no \"%s\" in \"%s\"", message, err.text);
		free(message);
		free(text);
	}
	writer_close(&writer, -1);
	output_free(&ignored);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(records_come_back_clean_however_they_were_spelled),
		cmocka_unit_test(a_bad_field_is_named_with_its_line),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
