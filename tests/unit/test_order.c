/* Call-chain clustering, on random call graphs. */
#include "encode/order_clusters.h"
#include "support.h"

enum {
	FUNCTIONS = 200,
	ROUNDS = 200,
	PAGE = 4096,
};

/* Callers are chosen freely, so there are cycles, and functions that call themselves. */
static void each_function_comes_once_and_those_that_never_ran_last(void **)
{
	for (uint64_t round = 0, seed = 1; round < ROUNDS; round++) {
		struct order_function functions[FUNCTIONS];
		uint32_t order[FUNCTIONS];
		bool seen[FUNCTIONS] = {}, cold = false;

		for (uint32_t i = 0; i < FUNCTIONS; i++) {
			/* Only the even ones ran. */
			uint32_t caller = 2 * (uint32_t)random_below(&seed, FUNCTIONS / 2);

			functions[i].size =
				1 + random_below(&seed, (uint64_t)2 * PAGE / (1 + round % 16));
			functions[i].heat = i % 2 ? 0 : 1 + (double)random_below(&seed, 1000);
			functions[i].caller = i % 2 ? NO_ID : caller;
		}
		order_by_clusters(functions, FUNCTIONS, order);
		for (size_t i = 0; i < FUNCTIONS; i++) {
			assert_in_range(order[i], 0, FUNCTIONS - 1);
			assert_false(seen[order[i]]);
			assert_true(!cold || order[i] % 2);
			seen[order[i]] = true;
			cold = order[i] % 2;
		}
	}
}

/* Function 1 is the hottest for its size, and 0 calls it. Function 2 lies between them in heat. */
static bool callee_follows_caller(uint64_t caller_size, double caller_heat)
{
	const struct order_function functions[] = {
		{ caller_size, caller_heat, NO_ID },
		{ 100, 100, 0 },
		{ 100, 90, NO_ID },
	};
	uint32_t order[3];

	order_by_clusters(functions, 3, order);
	return order[0] != 1 && order[2] != 0;
}

static void a_callee_joins_its_caller_unless_that_is_large_or_cold(void **)
{
	assert_true(callee_follows_caller(1000, 500));
	assert_false(callee_follows_caller(PAGE, 2000));
	assert_false(callee_follows_caller(1000, 1));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(each_function_comes_once_and_those_that_never_ran_last),
		cmocka_unit_test(a_callee_joins_its_caller_unless_that_is_large_or_cold),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
