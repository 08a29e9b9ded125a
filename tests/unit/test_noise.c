/* How often prof-diff is wrong, on simulated pairs of runs. */
#include <math.h>

#include "analysis/noise.h"
#include "report/diff/gate.h"
#include "support.h"

struct scenario {
	unsigned functions;   /* function i takes time in proportion to 1 / (i + 1)^skew */
	double skew, samples; /* in an old run, on average */
	uint64_t rate_ratio;  /* the new runs are sampled this much more often */
	double slowdown;      /* of function 2 in the new runs */
	bool shares;
	unsigned runs; /* on each side; 0 is one */
	/* The relative deviation of a whole run's speed. Each function adds half as much. */
	double drift;
	double limit; /* for the gate */
};

struct outcome {
	unsigned marked, failed;
};

static double uniform(uint64_t *seed)
{
	return ((double)(random_next(seed) >> 11) + 0.5) * 0x1p-53;
}

static double normal(uint64_t *seed)
{
	double radius = sqrt(-2 * log(uniform(seed)));

	return radius * cos(2 * M_PI * uniform(seed));
}

/* The events of a Poisson process of rate 1 within @mean. Many are drawn as a normal variable. */
static uint64_t poisson(uint64_t *seed, double mean)
{
	if (mean > 100)
		return (uint64_t)(mean + sqrt(mean) * normal(seed) + 0.5);
	for (uint64_t n = 0;; n++) {
		mean += log(uniform(seed));
		if (mean < 0)
			return n;
	}
}

static void simulate_run(struct profile *profile, const struct scenario *scenario, enum side side,
			 uint64_t *seed)
{
	uint64_t rate = side == NEW ? scenario->rate_ratio : 1;
	double sum = 0, speed = exp(scenario->drift * normal(seed));
	struct error err = {};

	for (unsigned i = 0; i < scenario->functions; i++)
		sum += pow(i + 1, -scenario->skew);
	for (unsigned i = 0; i < scenario->functions; i++) {
		double mean = scenario->samples * pow(i + 1, -scenario->skew) / sum * (double)rate;
		struct frame frames[] = { frame_at(STR(""), 0x1000 + i, 1),
					  frame_at(STR(""), i % 7, 1) };

		mean *= speed * exp(scenario->drift / 2 * normal(seed));
		if (side == NEW && i == 2)
			mean *= 1 + scenario->slowdown;

		struct record rec = {
			.count = count_of(poisson(seed, mean)),
			.unit = { .name = STR("seconds"), .mul = 1, .div = 100 * rate },
			.frames = frames,
			.depth = 2,
		};

		assert_int_equal(sink_record(&profile->sink, &rec, &err), 0);
	}
}

static void simulate_pair(const struct scenario *scenario, uint64_t *seed, struct outcome *outcome)
{
	struct diff_runs runs[SIDES] = { { .shares = scenario->shares },
					 { .shares = scenario->shares } };
	struct diff_options options = { .shares = scenario->shares,
					.runs = { &runs[OLD], &runs[NEW] } };
	struct profile profiles[SIDES];
	struct error err = {};
	struct diff diff;

	for (enum side side = OLD; side < SIDES; side++) {
		profile_init(&profiles[side], &(struct profile_options){});
		do {
			simulate_run(&profiles[side], scenario, side, seed);
			runs_add(&runs[side], &profiles[side], "run");
		} while (runs[side].paths.list.n < scenario->runs);
		assert_int_equal(profile_finish(&profiles[side], &err), 0);
	}
	assert_int_equal(diff_init(&diff, profiles, &options, &err), 0);

	bool marked = diff.tables.v->sum.is_real;
	int regressed = diff_regressed(&diff, scenario->limit, &err);

	vec_each(row, &diff.tables.v->rows)
		marked |= row->figures[FIGURE_SELF].is_real || row->figures[FIGURE_TOTAL].is_real;
	assert_in_range(regressed, 0, 1);
	outcome->marked += marked;
	outcome->failed += regressed > 0;
	diff_free(&diff);
	for (enum side side = OLD; side < SIDES; side++) {
		runs_free(&runs[side]);
		profile_free(&profiles[side]);
	}
}

static struct outcome simulate(struct scenario scenario, unsigned pairs)
{
	struct outcome outcome = {};
	uint64_t seed = 1;

	for (unsigned i = 0; i < pairs; i++)
		simulate_pair(&scenario, &seed, &outcome);
	print_message("%u runs, drift %.0f%%, slowdown %.0f%%: of %u, %u marked and %u failed\n",
		      MAX(scenario.runs, 1), 100 * scenario.drift, 100 * scenario.slowdown, pairs,
		      outcome.marked, outcome.failed);
	return outcome;
}

static void equal_runs_raise_few_alarms(void **)
{
	static const struct scenario scenarios[] = {
		{ 3, 0, 300, .rate_ratio = 1 },
		{ 40, 0, 4000, .rate_ratio = 1 },
		{ 200, 1, 2000, .rate_ratio = 1 },
		{ 40, 1, 200, .rate_ratio = 10 },
		{ 40, 0, 4000, .rate_ratio = 1, .shares = true },
		{ 40, 1, 200, .rate_ratio = 10, .shares = true },
		{ 40, 1, 10000, .rate_ratio = 1, .runs = 2, .drift = 0.1 },
		{ 40, 1, 10000, .rate_ratio = 3, .runs = 5, .drift = 0.1, .shares = true },
	};

	for (size_t i = 0; i < ARRAY_SIZE(scenarios); i++) {
		struct outcome outcome = simulate(scenarios[i], 600);

		assert_in_range(outcome.marked, 0, 29);
		assert_in_range(outcome.failed, 0, outcome.marked);
	}
}

/* A function of some 640 samples that takes 40% longer. */
static void regressions_are_caught(void **)
{
	struct scenario times = { 100, 1, 10000, .rate_ratio = 1, .slowdown = 0.4 };
	struct scenario shares = {
		100, 1, 10000, .rate_ratio = 3, .slowdown = 0.4, .shares = true
	};

	assert_in_range(simulate(times, 100).failed, 95, 100);
	assert_in_range(simulate(shares, 100).failed, 95, 100);
}

/* The figures in prof-diff(1). Function 2 has a tenth of the time, and the gate is set at 5%. */
static void repeated_runs_tell_regressions_from_drift(void **)
{
	static const struct {
		unsigned runs, most_alarms, least_alarms, most_misses;
	} rows[] = { { 1, 400, 80, 20 }, { 3, 12, 0, 260 }, { 5, 12, 0, 20 }, { 10, 12, 0, 4 } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		struct scenario scenario = {
			16,	      1,	 10000, .rate_ratio = 1, .runs = rows[i].runs,
			.drift = 0.1, .limit = 5
		};

		assert_in_range(simulate(scenario, 400).failed, rows[i].least_alarms,
				rows[i].most_alarms);
		scenario.slowdown = 1;
		assert_in_range(400 - simulate(scenario, 400).failed, 0, rows[i].most_misses);
	}
}

/* The critical values are those of printed tables of Student's t. */
static void t_tests_agree_with_the_tables(void **)
{
	static const struct {
		size_t degrees;
		double t, p;
	} rows[] = { { 1, 12.706, 0.05 }, { 2, 9.925, 0.01 },  { 5, 2.571, 0.05 },
		     { 8, 5.041, 0.001 }, { 29, 2.756, 0.01 }, { 120, 1.980, 0.05 } };

	for (size_t i = 0; i < ARRAY_SIZE(rows); i++) {
		double degrees = (double)rows[i].degrees;
		struct moments many = { rows[i].degrees + 1, 0, degrees };
		struct moments one = { 1, rows[i].t * sqrt(1 + 1 / (degrees + 1)), 0 };

		assert_true(fabs(noise_in_runs(many, one) / rows[i].p - 1) < 0.005);
	}
}

/* At equal rates, the exact test is the tail of a fair coin's binomial distribution. */
static void chances_are_near_the_exact_ones(void **)
{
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
		cmocka_unit_test(repeated_runs_tell_regressions_from_drift),
		cmocka_unit_test(t_tests_agree_with_the_tables),
		cmocka_unit_test(chances_are_near_the_exact_ones),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
