/* Address spaces against a plain array, over random histories with forks. */
#include "format/common/address_space.h"
#include "support.h"

enum {
	ADDRESSES = 64,
	VERSIONS = 2000,
};

static void every_version_stays_as_it_was_made(void **)
{
	uint32_t (*model)[ADDRESSES] = mem_zero(VERSIONS, sizeof(*model));
	uint32_t versions[VERSIONS] = { ADDRESS_SPACE_EMPTY };
	struct address_spaces spaces = {};
	uint64_t seed = 1;

	memset(model[0], 0xff, sizeof(model[0]));
	for (uint32_t i = 1; i < VERSIONS; i++) {
		uint64_t parent = i - 1 - random_below(&seed, MIN(i, 4));
		uint64_t start = random_below(&seed, ADDRESSES),
			 end = start + random_below(&seed, 12);

		versions[i] = address_space_map(&spaces, versions[parent], start, end, i);
		for (uint64_t at = 0; at < ADDRESSES; at++)
			model[i][at] = at >= start && at < end ? i : model[parent][at];
	}
	for (size_t i = 0; i < VERSIONS; i++) {
		for (uint64_t at = 0; at < ADDRESSES; at++)
			assert_int_equal(address_space_find(&spaces, versions[i], at),
					 model[i][at]);
	}
	address_spaces_free(&spaces);
	free(model);
}

static void open_mappings_reach_the_next(void **)
{
	struct address_spaces spaces = {};
	uint32_t space = address_space_map_open(&spaces, ADDRESS_SPACE_EMPTY, 300, 3);

	space = address_space_map_open(&spaces, address_space_map_open(&spaces, space, 100, 1), 200,
				       2);
	space = address_space_unmap_open(&spaces, space, 150, 160);
	space = address_space_unmap_open(&spaces, space, 200, 300);
	assert_int_equal(address_space_find(&spaces, space, 99), NO_ID);
	assert_int_equal(address_space_find(&spaces, space, 199), 1);
	assert_int_equal(address_space_find(&spaces, space, 299), NO_ID);
	assert_int_equal(address_space_find(&spaces, space, UINT64_MAX), 3);
	address_spaces_free(&spaces);
}

static void mappings_in_order_take_logarithmic_room(void **)
{
	struct address_spaces spaces = {};
	uint32_t space = ADDRESS_SPACE_EMPTY, n = 50000;

	for (uint32_t i = 0; i < n; i++)
		space = address_space_map(&spaces, space, 4096 * (uint64_t)i,
					  4096 * (uint64_t)i + 64, i);
	assert_int_equal(address_space_find(&spaces, space, 4096), 1);
	assert_in_range(spaces.nodes.n, n, 64 * n);
	address_spaces_free(&spaces);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(every_version_stays_as_it_was_made),
		cmocka_unit_test(open_mappings_reach_the_next),
		cmocka_unit_test(mappings_in_order_take_logarithmic_room),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
