/* Choosing a unit, converting clocks and coarsening frames. */
#include "support.h"

#include "filter/filter.h"
#include "sink/coarsen.h"
#include "sink/cpu_time.h"
#include "sink/unit_filter.h"
#include "stream/clocks.h"

#define CYCLES "sample|1|cycles|p|-|-|f\n"
#define FAULTS "sample|2|faults|p|-|-|f\n"
#define CLOCKS "sample|4|seconds/100|p|-|-|f\nsample|8|cpu-clock*1000|p|-|-|f\n"

/* The sum of the counts that pass, or -1 if the choice fails. */
static int64_t passing(const char *text, const char *wanted)
{
	struct error err = {};
	struct unit_filter filter;
	struct tally tally;
	int64_t sum = 0;

	tally_init(&tally);
	assert_int_equal(
		feed(text, unit_filter_init(&filter, wanted, DEFAULT_UNIT, &tally.sink), &err), 0);

	int rc = unit_filter_finish(&filter, &err);

	vec_each(entry, &tally.entries)
		sum += (int64_t)count_whole(entry->count);
	unit_filter_free(&filter);
	tally_free(&tally);
	return rc < 0 ? -1 : sum;
}

static void the_unit_is_the_wanted_one_or_the_default_or_the_only_one(void **)
{
	assert_int_equal(passing(CYCLES FAULTS, "faults"), 2);
	assert_int_equal(passing("#default unit=faults\n" CYCLES FAULTS, "cycles"), 1);
	assert_int_equal(passing("#default unit=faults\n" CYCLES FAULTS CYCLES, nullptr), 2);
	assert_int_equal(passing(FAULTS CYCLES "#default unit=faults\n", nullptr), 2);
	assert_int_equal(passing("#default unit=faults\n" CYCLES, nullptr), 1);
	assert_int_equal(passing(CLOCKS, nullptr), 12);
	assert_int_equal(passing("#default unit=nanoseconds\n" FAULTS CLOCKS, nullptr), 12);
	assert_int_equal(passing(CLOCKS, "seconds"), 4);
}

static void a_doubtful_choice_is_refused(void **)
{
	assert_int_equal(passing(CYCLES, "faults"), -1);
	assert_int_equal(passing(CYCLES FAULTS, nullptr), -1);
	assert_int_equal(passing("#default unit=bytes\n" CYCLES FAULTS, nullptr), -1);
	assert_int_equal(
		passing("#default unit=cycles\n" CYCLES "#default unit=faults\n" FAULTS, nullptr),
		-1);
}

static void clocks_that_perf_can_record_together_stay_apart(void **)
{
	assert_true(units_add_up(STR("seconds"), STR("cpu-clock:pppH")));
	assert_false(units_add_up(STR("cpu-clock"), STR("task-clock")));
	assert_false(units_add_up(STR("cpu-clock"), STR("cpu-clock:u")));
	assert_false(units_add_up(STR("nanoseconds"), STR("delay:nanoseconds")));
}

static void cpu_time_is_restated_only_if_it_has_several_names(void **)
{
	struct error err;
	struct tally tally;

	tally_init(&tally);
	assert_int_equal(feed("sample|4|seconds/100|p|-|-|f\n" FAULTS, &tally.sink, &err), 0);
	assert_int_equal(tally_unify_cpu_time(&tally, &err), 0);
	assert_str_equal(tally_record(&tally, 0).unit.name, "seconds");
	assert_int_equal(feed("sample|1|cpu-clock*10000000|p|-|-|f\n", &tally.sink, &err), 0);
	assert_int_equal(tally_unify_cpu_time(&tally, &err), 0);

	struct record time = tally_record(&tally, 0);

	assert_int_equal(tally.entries.n, 2);
	assert_str_equal(time.unit.name, "nanoseconds");
	assert_true(time.count == count_of(5) && time.unit.mul == 10000000 && time.unit.div == 1);
	tally_free(&tally);
}

static size_t distinct_records(enum grouping by, bool across_builds)
{
	struct coarsener coarsener;
	struct error err;
	struct tally tally;

	tally_init(&tally);
	coarsener_init(&coarsener, by, &tally.sink);
	coarsener.across_builds = across_builds;
	assert_int_equal(feed("sample|1|x|a/p|0x1|1|f|f.c|1\n"
			      "sample|1|x|a/p|0x2|1|f|f.c|1\n"
			      "sample|1|x|a/p|0x3|1|f|f.c|2\n"
			      "sample|1|x|a/p|0x4|1|g|f.c|3\n"
			      "sample|1|x|a/p|0x5|1|h|h.c|1\n"
			      "sample|1|x|b/p|0x6|1|h|h.c|1\n",
			      &coarsener.sink, &err),
			 0);

	size_t n = tally.entries.n;

	coarsener_free(&coarsener);
	tally_free(&tally);
	return n;
}

static void frames_of_one_group_become_equal(void **)
{
	assert_int_equal(distinct_records(BY_ADDRESS, false), 6);
	assert_int_equal(distinct_records(BY_LINE, false), 5);
	assert_int_equal(distinct_records(BY_FUNCTION, false), 4);
	assert_int_equal(distinct_records(BY_FUNCTION, true), 3);
	assert_int_equal(distinct_records(BY_FILE, false), 3);
	assert_int_equal(distinct_records(BY_MODULE, false), 2);
}

/* A sink that checks what each record says it shares with the one before. */
struct checker {
	struct sink sink;
	size_t shared;
};

static int check_shared(struct sink *sink, const struct record *records, size_t n, struct error *)
{
	for (const struct record *rec = records + 1; rec < records + n; rec++) {
		assert_true(rec->shared <= MIN(rec->depth, rec[-1].depth));
		for (size_t i = 1; i <= rec->shared; i++)
			assert_int_equal(tally_frame_cmp(&rec->frames[rec->depth - i],
							 &rec[-1].frames[rec[-1].depth - i]),
					 0);
		container_of(sink, struct checker, sink)->shared += rec->shared;
	}
	return 0;
}

static void shared_callers_stay_true_through_filters(void **)
{
	uint64_t seed = 7, callers[8] = {};
	struct output text = {};

	for (int line = 0; line < 2000; line++) {
		callers[random_below(&seed, 8)] = random_below(&seed, 6);
		output_printf(&text, random_below(&seed, 20) ? "sample|1|cycles" : "arc|1|calls");
		for (size_t i = random_below(&seed, 4); i < 8; i++)
			output_printf(&text, "|p|0x%d|1|f%d|-|-", (int)callers[i],
				      (int)callers[i] / 2 * 10 + (int)i);
		output_char(&text, '\n');
	}
	output_char(&text, '\0');
	for (enum filter_kind kind = FILTER_FOCUS; kind <= FILTER_HIDE; kind++) {
		struct checker checker = { .sink.records = check_shared };
		struct filter filter = {};
		struct coarsener coarsener;
		struct error err = {};

		assert_int_equal(filter_add(&filter, kind, (const char *[]){ "f13" }, 1, &err), 0);
		coarsener_init(&coarsener, BY_FUNCTION, &checker.sink);
		assert_int_equal(feed(text.buffer.v, filter_open(&filter, &coarsener.sink), &err),
				 0);
		assert_int_equal(filter_finish(&filter, &err), 0);
		assert_true(checker.shared > 0 || kind == FILTER_FROM);
		coarsener_free(&coarsener);
		filter_free(&filter);
	}
	output_free(&text);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_unit_is_the_wanted_one_or_the_default_or_the_only_one),
		cmocka_unit_test(a_doubtful_choice_is_refused),
		cmocka_unit_test(clocks_that_perf_can_record_together_stay_apart),
		cmocka_unit_test(cpu_time_is_restated_only_if_it_has_several_names),
		cmocka_unit_test(frames_of_one_group_become_equal),
		cmocka_unit_test(shared_callers_stay_true_through_filters),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
