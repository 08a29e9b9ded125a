/* Sharing bins among buckets, against a count made byte by byte. */
#include "sink/buckets.h"
#include "support.h"

enum {
	SPACE = 1024,
};

struct collector {
	struct sink sink;
	uint64_t width;
	count_t counts[SPACE], sum;
};

static int collect(struct sink *sink, const struct record *rec, struct error *err)
{
	struct collector *collector = container_of(sink, struct collector, sink);

	assert_int_equal(rec->frames->address % collector->width, 0);
	assert_int_equal(rec->frames->size, collector->width);
	collector->counts[rec->frames->address / collector->width] += rec->count;
	return count_add(&collector->sum, rec->count, err);
}

static void shares_follow_overlap_and_add_up(void **)
{
	struct error err = {};
	uint64_t seed = 1;

	for (unsigned round = 0; round < 2000; round++) {
		struct collector got = { .sink.record = collect,
					 .width = 1 + random_below(&seed, 70) };
		uint64_t address = random_below(&seed, SPACE / 2), bytes[SPACE] = {};
		struct frame bin = frame_at(STR(""), address, 1 + random_below(&seed, SPACE / 2));
		struct record rec = {
			random_next(&seed), UNIT("samples"), RECORD_SAMPLE, &bin, 1, 0, 0
		};
		struct buckets buckets;

		buckets_init(&buckets, got.width, KEEP_CALLERS, &got.sink);
		assert_int_equal(sink_record(&buckets.sink, &rec, &err), 0);
		buckets_free(&buckets);
		assert_true(got.sum == rec.count);
		for (uint64_t at = address; at < address + bin.size; at++)
			bytes[at / got.width]++;
		for (size_t i = 0; i < SPACE; i++)
			assert_true(got.counts[i] - rec.count * bytes[i] / bin.size <=
				    (bytes[i] > 0));
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(shares_follow_overlap_and_add_up) };

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
