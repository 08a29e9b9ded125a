/* Totals, propagation and estimated stacks on random profiles. */
#include "support.h"

#include "analysis/edges.h"
#include "analysis/propagate.h"
#include "analysis/stacks.h"
#include "report/flat.h"

enum {
	FUNCTIONS = 15,
	LINES = 60,
};

/* Function 0 calls every other one, and none calls it. Returns the number of samples. */
static uint64_t random_lines(uint64_t *seed, char *lines[LINES])
{
	uint64_t samples = 0;

	for (unsigned i = 0; i < LINES; i++) {
		unsigned count = 1 + (unsigned)random_below(seed, 1000);
		unsigned callee =
			1 + (i < FUNCTIONS - 1 ? i : (unsigned)random_below(seed, FUNCTIONS - 1));
		unsigned caller = i < FUNCTIONS - 1 ? 0 : (unsigned)random_below(seed, FUNCTIONS);

		if (i < LINES / 2) {
			lines[i] = mem_printf("arc|%u|calls|p|-|-|f%u|-|-|p|-|-|f%u\n", count,
					      callee, caller);
		} else {
			lines[i] = mem_printf("sample|%u|seconds/100|p|-|-|f%u\n", count, caller);
			samples += count;
		}
	}
	return samples;
}

static void feed_shuffled(uint64_t *seed, char *lines[LINES], struct sink *sink)
{
	struct error err;

	for (size_t i = 0; i < LINES; i++) {
		size_t other = i + random_below(seed, LINES - i);
		char *line = lines[other];

		lines[other] = lines[i];
		lines[i] = line;
		assert_int_equal(feed(line, sink, &err), 0);
	}
}

static void free_lines(char *lines[LINES])
{
	for (size_t i = 0; i < LINES; i++)
		free(lines[i]);
}

static void all_time_reaches_the_root_in_any_order_of_records(void **)
{
	uint64_t seed = 1;
	struct error err;

	for (unsigned round = 0; round < 100; round++) {
		char *lines[LINES];
		amount_t all = random_lines(&seed, lines) * AMOUNT_ONE / 100;
		struct output reports[2] = {};

		for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
			struct call_graph graph;
			struct profile profile;
			amount_t self = 0;

			profile_init(&profile, &(struct profile_options){});
			feed_shuffled(&seed, lines, &profile.sink);
			assert_int_equal(profile_finish(&profile, &err), 0);

			uint32_t root =
				profile_node(&profile, &(struct frame){ .module = STR("p"),
									.function = STR("f0") });

			call_graph_init(&graph, &profile);
			call_graph_propagate(&graph, profile.measures.v);
			vec_each(cost, &profile.measures.v->costs)
				self += cost->self;
			assert_true(self == all);
			assert_true(all - call_graph_total(&graph, profile.measures.v, root) <
				    1000);
			flat_report(&profile, &(struct flat_options){ .tsv = true }, &reports[i]);
			call_graph_free(&graph);
			profile_free(&profile);
		}
		assert_true(str_eq(output_bytes(&reports[0]), output_bytes(&reports[1])));
		output_free(&reports[0]);
		output_free(&reports[1]);
		free_lines(lines);
	}
}

static void a_pair_has_one_edge_however_the_callers_take_turns(void **)
{
	constexpr size_t NODES = 40;
	uint64_t seed = 3;

	for (unsigned round = 0; round < 100; round++) {
		uint32_t ids[NODES][NODES] = {}, pairs = 0; /* numbers plus one */
		struct profile profile;

		profile_init(&profile, &(struct profile_options){ .by = BY_ADDRESS });
		for (uint64_t address = 0; address < NODES; address++)
			profile_node(&profile, (struct frame[]){ frame_at(STR(""), address, 1) });
		for (uint32_t i = 0, caller = 0; i < 500; i++) {
			uint32_t callee = (uint32_t)random_below(&seed, NODES);

			if (!random_below(&seed, 1 + round))
				caller = (uint32_t)random_below(&seed, NODES);
			if (!ids[caller][callee])
				ids[caller][callee] = ++pairs;
			assert_int_equal(profile_edge(&profile, caller, callee),
					 ids[caller][callee] - 1);
		}
		profile_free(&profile);
	}
}

static void estimated_stacks_keep_the_total_and_end_at_the_root(void **)
{
	uint64_t seed = 2;
	struct error err;

	for (unsigned round = 0; round < 50; round++) {
		char *lines[LINES];
		count_t left = count_of(random_lines(&seed, lines));
		struct tally arcs, stacks;

		tally_init(&arcs);
		tally_init(&stacks);
		feed_shuffled(&seed, lines, &arcs.sink);
		tally_sort(&arcs);
		assert_int_equal(stacks_estimate(&arcs, &stacks.sink, &err), 0);
		for (size_t i = 0; i < stacks.entries.n; i++) {
			struct record rec = tally_record(&stacks, i);

			assert_str_equal(rec.frames[rec.depth - 1].function, "f0");
			left -= rec.count;
		}
		assert_true(left == 0);
		tally_free(&arcs);
		tally_free(&stacks);
		free_lines(lines);
	}
}

static void a_chain_a_million_deep_needs_no_stack(void **)
{
	struct frame frames[] = { frame_at(STR(""), 0, 1), frame_at(STR(""), 0, 1) };
	struct record rec = { COUNT_ONE, UNIT("samples"), RECORD_SAMPLE, frames, 1, 0, 0 };
	struct call_graph graph;
	struct profile profile;
	struct error err;

	profile_init(&profile, &(struct profile_options){});
	frames[0].address = 1000000;
	profile_node(&profile, &frames[1]);
	assert_int_equal(sink_record(&profile.sink, &rec, &err), 0);
	rec = (struct record){ COUNT_ONE, UNIT("calls"), RECORD_ARC, frames, 2, 0, 0 };
	for (; frames[1].address < 1000000; frames[1].address++) {
		frames[0].address = frames[1].address + 1;
		assert_int_equal(sink_record(&profile.sink, &rec, &err), 0);
	}
	call_graph_init(&graph, &profile);
	call_graph_propagate(&graph, profile.measures.v);
	assert_true(call_graph_total(&graph, profile.measures.v, 0) == AMOUNT_ONE);
	call_graph_free(&graph);
	profile_free(&profile);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(all_time_reaches_the_root_in_any_order_of_records),
		cmocka_unit_test(a_pair_has_one_edge_however_the_callers_take_turns),
		cmocka_unit_test(estimated_stacks_keep_the_total_and_end_at_the_root),
		cmocka_unit_test(a_chain_a_million_deep_needs_no_stack),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
