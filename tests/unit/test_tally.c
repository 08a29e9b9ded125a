/* Adding and sorting records, however much of the input is in order already. */
#include "support.h"

#include "stream/tally.h"

enum {
	ROUNDS = 200,
	ADDRESSES = 20,
	NAMES = 2,
	FRAMES = ADDRESSES * NAMES,
	RATES = 2,
	NO_CALLER = 0,
};

/* A record by numbers. The tally's order is that of the three, taken in turn. */
struct key {
	uint64_t rate, frame, caller; /* the last is one more than a frame, or NO_CALLER */
};

struct model {
	char names[NAMES][200]; /* they differ in their last byte alone */
	size_t name_len;
	uint64_t counts[RATES][FRAMES][1 + FRAMES];
};

static struct frame frame_numbered(const struct model *model, uint64_t number)
{
	struct frame frame = frame_at(STR("prog"), number / NAMES, 1);
	const char *end = model->names[number % NAMES] + sizeof(model->names[0]);

	frame.function = str_between(end - model->name_len, end);
	return frame;
}

static void add(struct tally *tally, struct model *model, struct key key, uint64_t count)
{
	struct frame frames[] = { frame_numbered(model, key.frame),
				  frame_numbered(model, key.caller - 1) };
	struct record rec = { .count = count_of(count),
			      .unit = { .name = STR("seconds"), .mul = 1, .div = 1 + key.rate },
			      .frames = frames,
			      .depth = key.caller == NO_CALLER ? 1 : 2 };
	struct error err;

	assert_int_equal(sink_record(&tally->sink, &rec, &err), 0);
	model->counts[key.rate][key.frame][key.caller] += count;
}

static uint64_t number_of(const struct frame *frame)
{
	return frame->address * NAMES +
	       (uint64_t)(frame->function.p[frame->function.len - 1] - 'a');
}

static void check(struct tally *tally, const struct model *model)
{
	size_t seen = 0;

	for (size_t i = 0; i < (size_t)RATES * FRAMES * (1 + FRAMES); i++) {
		struct key key = { i / (1 + FRAMES) / FRAMES, i / (1 + FRAMES) % FRAMES,
				   i % (1 + FRAMES) };
		uint64_t count = model->counts[key.rate][key.frame][key.caller];

		if (!count)
			continue;
		assert_true(seen < tally->entries.n);

		struct record rec = tally_record(tally, seen++);

		assert_true(rec.count == count_of(count));
		assert_int_equal(rec.unit.div, 1 + key.rate);
		assert_int_equal(number_of(rec.frames), key.frame);
		assert_int_equal(rec.depth > 1 ? 1 + number_of(rec.frames + 1) : NO_CALLER,
				 key.caller);
	}
	assert_int_equal(seen, tally->entries.n);
}

static void equal_records_are_added_and_come_out_in_order(void **)
{
	uint64_t seed = 1;

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct model model = { .name_len = round % 2 ? sizeof(model.names[0]) : 3 };
		struct tally tally;

		for (size_t i = 0; i < NAMES; i++)
			model.names[i][sizeof(model.names[0]) - 1] = (char)('a' + i);
		tally_init(&tally);
		for (uint64_t frame = random_below(&seed, 2 * FRAMES); frame < FRAMES;
		     frame += 1 + random_below(&seed, 3))
			add(&tally, &model, (struct key){ 0, frame, NO_CALLER }, 1);
		for (uint64_t n = random_below(&seed, 100); n; n--) {
			struct key key = { .rate = random_below(&seed, RATES) };

			key.frame = random_below(&seed, FRAMES);
			key.caller = random_below(&seed, 2) ? 1 + random_below(&seed, FRAMES)
							    : NO_CALLER;
			add(&tally, &model, key, n);
		}
		tally_sort(&tally);
		check(&tally, &model);
		tally_free(&tally);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(equal_records_are_added_and_come_out_in_order),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
