/* How often prof-diff is wrong, on simulated pairs of runs. */
#include <math.h>

#include "analysis/noise.h"
#include "report/diff/gate.h"
#include "support.h"

struct scenario {
	unsigned functions;   /* function i takes time in proportion to 1 / (i + 1)^skew */
	double skew, samples; /* in the old run, on average */
	uint64_t rate_ratio;  /* the new run is sampled this much more often */
	double slowdown;      /* of function 2 in the new run */
	bool shares;
};

struct outcome {
	unsigned marked, failed;
};

/* The events of a Poisson process of rate 1 within @mean. */
static uint64_t poisson(uint64_t *seed, double mean)
{
	for (uint64_t n = 0;; n++) {
		mean += log(((double)(random_next(seed) >> 11) + 0.5) * 0x1p-53);
		if (mean < 0)
			return n;
	}
}

static void simulate_run(struct profile *profile, const struct scenario *scenario, enum side side,
			 uint64_t *seed)
{
	struct unit unit = { STR("seconds"), 1, side == NEW ? 100 * scenario->rate_ratio : 100,
			     false };
	struct error err = { 0 };
	double sum = 0;

	for (unsigned i = 0; i < scenario->functions; i++)
		sum += pow(i + 1, -scenario->skew);
	profile_init(profile, &(struct profile_options){ 0 });
	for (unsigned i = 0; i < scenario->functions; i++) {
		double mean = scenario->samples * pow(i + 1, -scenario->skew) / sum;
		struct frame frames[] = { frame_at(STR(""), 0x1000 + i, 1),
					  frame_at(STR(""), i % 7, 1) };

		if (side == NEW)
			mean *= (double)scenario->rate_ratio *
				(i == 2 ? 1 + scenario->slowdown : 1);

		struct record rec = {
			count_of(poisson(seed, mean)), unit, RECORD_SAMPLE, frames, 2, 0
		};

		assert_int_equal(sink_record(&profile->sink, &rec, &err), 0);
	}
	assert_int_equal(profile_finish(profile, &err), 0);
}

static struct outcome simulate(struct scenario scenario, unsigned pairs)
{
	struct name_filter filter = { 0 };
	struct diff_options options = { &filter, FIGURE_SELF, scenario.shares };
	struct outcome outcome = { 0 };
	struct error err = { 0 };
	uint64_t seed = 1;

	while (pairs--) {
		struct profile profiles[SIDES];
		struct diff diff;

		simulate_run(&profiles[OLD], &scenario, OLD, &seed);
		simulate_run(&profiles[NEW], &scenario, NEW, &seed);
		assert_int_equal(diff_init(&diff, profiles, &options, &err), 0);

		bool marked = !diff_is_noise(&diff, &diff.tables.v->sum);
		int regressed = diff_regressed(&diff, 0, &err);

		vec_each(row, &diff.tables.v->rows)
			marked |= !diff_is_noise(&diff, &row->figures[FIGURE_SELF]) ||
				  !diff_is_noise(&diff, &row->figures[FIGURE_TOTAL]);
		assert_in_range(regressed, 0, 1);
		outcome.marked += marked;
		outcome.failed += regressed > 0;
		diff_free(&diff);
		profile_free(&profiles[OLD]);
		profile_free(&profiles[NEW]);
	}
	return outcome;
}

static void equal_runs_raise_few_alarms(void **state)
{
	static const struct scenario scenarios[] = {
		{ 3, 0, 300, 1, 0, false },    { 40, 0, 4000, 1, 0, false },
		{ 200, 1, 2000, 1, 0, false }, { 40, 1, 200, 10, 0, false },
		{ 40, 0, 4000, 1, 0, true },   { 40, 1, 200, 10, 0, true },
	};

	(void)state;
	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		struct outcome outcome = simulate(scenarios[i], 600);

		print_message("of 600 pairs, %u marked and %u failed\n", outcome.marked,
			      outcome.failed);
		assert_in_range(outcome.marked, 0, 29);
		assert_in_range(outcome.failed, 0, outcome.marked);
	}
}

/* A function of some 640 samples that takes 40% longer. */
static void regressions_are_caught(void **state)
{
	(void)state;
	assert_in_range(simulate((struct scenario){ 100, 1, 10000, 1, 0.4, false }, 100).failed, 95,
			100);
	assert_in_range(simulate((struct scenario){ 100, 1, 10000, 3, 0.4, true }, 100).failed, 95,
			100);
}

/* At equal rates, the exact test is the tail of a fair coin's binomial distribution. */
static void chances_are_near_the_exact_ones(void **state)
{
	(void)state;
	for (unsigned n = 40; n <= 640; n *= 2) {
		double exact = 0;

		for (unsigned k = 0; k < n / 2; k++) {
			exact += 2 *
				 exp(lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) - n * M_LN2);
			if (exact > 1e-6)
				assert_true(fabs(noise_in_time(k, 1, n - k, 1) / exact - 1) < 0.15);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_runs_raise_few_alarms),
		cmocka_unit_test(regressions_are_caught),
		cmocka_unit_test(chances_are_near_the_exact_ones),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
