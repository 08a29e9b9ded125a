/* Numbers, counts, units and shares, against the C library and against arithmetic. */
#include "support.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/escape.h"

static uint64_t of_any_length(uint64_t *seed)
{
	return random_next(seed) >> random_below(seed, 64);
}

static void integers_print_as_printf_does_and_parse_back(void **)
{
	uint64_t seed = 1;

	for (unsigned i = 0; i < 20000; i++) {
		uint64_t value = i < 40 ? power_of_ten(i / 2) - i % 2 : of_any_length(&seed),
			 parsed;
		unsigned decimals = 1 + i % 12;
		char ours[NUMBER_MAX], theirs[NUMBER_MAX];

		snprintf(theirs, sizeof(theirs), "%" PRIu64, value);
		assert_str_equal(str_between(ours, put_decimal(ours, value)), theirs);
		assert_true(parse_decimal(str_of(theirs), &parsed) && parsed == value);
		snprintf(theirs, sizeof(theirs), "0x%" PRIx64, value);
		assert_str_equal(str_between(ours, put_hex(ours, value)), theirs);
		assert_true(parse_hex(str_of(theirs), &parsed) && parsed == value);
		snprintf(theirs, sizeof(theirs), "%" PRIu64 ".%0*" PRIu64,
			 value / power_of_ten(decimals), (int)decimals,
			 value % power_of_ten(decimals));
		assert_str_equal(str_between(ours, put_fixed(ours, value, decimals)), theirs);

		char padded[2 * NUMBER_MAX], *expected = mem_printf("%*s", (int)(i % 40), theirs);

		assert_str_equal(
			str_between(padded, put_fixed_right(padded, value, decimals, i % 40)),
			expected);
		free(expected);
	}
}

static void counts_are_read_as_awk_writes_them(void **)
{
	static const char *const good[][2] = {
		{ "1e+06", "1000000" },
		{ "2.5E-1", "0.25" },
		{ ".5", "0.5" },
		{ "3.", "3" },
		{ "0.3333335", "0.333334" },
		{ "1e-7", "0" },
		{ "1.5e+19", "15000000000000000000" },
		{ "18446744073709551615.999999", "18446744073709551615.999999" },
	};
	static const char *const bad[] = { "",	  "-1",	 ".",	 "e5",	  "1e",
					   "1,5", "nan", "0x10", "1.2.3", "18446744073709551616",
					   "2e19" };
	char text[NUMBER_MAX];
	count_t count;

	for (size_t i = 0; i < ARRAY_SIZE(good); i++) {
		assert_true(count_parse(str_of(good[i][0]), &count));
		assert_str_equal(str_between(text, put_count(text, count)), good[i][1]);
	}
	for (size_t i = 0; i < ARRAY_SIZE(bad); i++)
		assert_false(count_parse(str_of(bad[i]), &count));
}

static void shares_add_up_exactly_and_follow_their_weights(void **)
{
	uint64_t seed = 2;

	for (unsigned i = 0; i < 5000; i++) {
		struct share share = { .count = count_of(of_any_length(&seed)) +
						random_below(&seed, 1000000) };
		uint64_t weights[7];
		count_t sum = 0;

		for (size_t j = 0; j < ARRAY_SIZE(weights); j++)
			share.weight += weights[j] = 1 + random_below(&seed, 4096);
		for (size_t j = 0; j < ARRAY_SIZE(weights); j++) {
			count_t part = share_next(&share, weights[j]);

			assert_true(part - share.count * weights[j] / share.weight <= 1);
			sum += part;
		}
		assert_true(sum == share.count);
	}
}

static void a_unit_with_a_factor_and_a_divisor_is_exact(void **)
{
	struct error err;
	struct unit unit;
	amount_t amount;

	assert_true(unit_parse(STR("cycles*18446744073709551557/7"), &unit));
	assert_int_equal(unit_amount(&unit, count_of(7), &amount, &err), 0);
	assert_true(amount == 18446744073709551557U * AMOUNT_ONE);
	assert_int_equal(unit_amount(&unit, COUNT_MAX, &amount, &err), -1);
	assert_false(unit_parse(STR("seconds/0"), &unit));
}

static void any_bytes_survive_escaping_and_hold_no_control(void **)
{
	struct arena arena = {};
	uint64_t seed = 3;

	for (unsigned i = 0; i < 5000; i++) {
		char bytes[40];
		struct str raw = { bytes, random_below(&seed, sizeof(bytes)) };

		for (size_t j = 0; j < raw.len; j++)
			bytes[j] = (char)(i % 2 ? random_next(&seed)
						: (uint64_t)"\\x2d-t"[random_below(&seed, 6)]);

		struct str text = escape(&arena, raw);

		assert_true(str_eq(unescape(&arena, text), raw));
		assert_false(str_eq(text, STR("-")));
		for (size_t j = 0; j < text.len; j++)
			assert_true((unsigned char)text.p[j] >= ' ' && text.p[j] != 0x7f);
	}
	arena_free(&arena);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(integers_print_as_printf_does_and_parse_back),
		cmocka_unit_test(counts_are_read_as_awk_writes_them),
		cmocka_unit_test(shares_add_up_exactly_and_follow_their_weights),
		cmocka_unit_test(a_unit_with_a_factor_and_a_divisor_is_exact),
		cmocka_unit_test(any_bytes_survive_escaping_and_hold_no_control),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
