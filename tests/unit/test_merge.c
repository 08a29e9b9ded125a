/* Merging random gmon files: any order, grouping and number of threads, and back to gmon. */
#include "support.h"

#include <unistd.h>

#include "base/file.h"
#include "encode/encode.h"
#include "format/gmon/gnu.h"
#include "merge/store.h"

enum {
	FILES = 12,
	BINS = 52,
	ROUNDS = 25,
};

struct job {
	char directory[32];
	VEC(char *) made;
	const char *paths[FILES];
	uint64_t totals[2]; /* of samples and of calls */
};

static const char *save(struct job *job, struct output *bytes)
{
	struct error err;

	vec_add(&job->made, mem_printf("%s/%zu", job->directory, job->made.n));
	assert_int_equal(file_replace(*vec_last(&job->made), output_bytes(bytes), &err), 0);
	output_free(bytes);
	return *vec_last(&job->made);
}

/* A run of a program with 204 bytes of text, so that glibc's bins are uneven. */
static const char *random_run(struct job *job, uint64_t *seed, unsigned pointer, bool big,
			      uint64_t rate)
{
	uint64_t low = 0x40000100 + 4096 * random_below(seed, 3);
	const uint64_t fields[][2] = {
		{ 1, 4 },    { 0, 8 },	 { 0, 5 }, { low, pointer }, { low + 204, pointer },
		{ BINS, 4 }, { rate, 4 }
	};
	struct output out = {};

	output_str(&out, GNU_MAGIC);
	for (size_t i = 0; i < ARRAY_SIZE(fields); i++)
		output_uint(&out, fields[i][0], fields[i][1], big);
	output_str(&out, STR("seconds\0\0\0\0\0\0\0\0s"));
	for (unsigned i = 0; i < BINS; i++) {
		uint64_t count = random_below(seed, 3) ? 0 : random_below(seed, 65536);

		output_uint(&out, count, 2, big);
		job->totals[RECORD_SAMPLE] += count;
	}
	for (unsigned i = 0; i < 10; i++) {
		uint32_t count = (uint32_t)random_next(seed);
		/* Some lie in a library, which does not move with the program. */
		uint64_t base = i % 4 ? low : 0x40000800 + 4096 * random_below(seed, 3);

		output_uint(&out, GNU_TAG_ARC, 1, big);
		output_uint(&out, base + 16 * random_below(seed, 4), pointer, big);
		output_uint(&out, base + 100 + random_below(seed, 4), pointer, big);
		output_uint(&out, count, 4, big);
		job->totals[RECORD_ARC] += count;
	}
	return save(job, &out);
}

static void job_init(struct job *job, uint64_t *seed, bool mixed_rates)
{
	unsigned pointer = random_below(seed, 2) ? 4 : 8;
	bool big = random_below(seed, 2);

	*job = (struct job){ .directory = "/tmp/test_merge.XXXXXX" };
	assert_non_null(mkdtemp(job->directory));
	for (size_t i = 0; i < FILES; i++)
		job->paths[i] = random_run(job, seed, pointer, big,
					   mixed_rates ? 100 + random_below(seed, 6) : 100);
}

static void job_free(struct job *job)
{
	vec_each(path, &job->made) {
		unlink(*path);
		free(*path);
	}
	vec_free(&job->made);
	rmdir(job->directory);
}

/* The sum in @format. If @totals is given, it must have them. */
static struct output merged(const char *const *paths, size_t n, unsigned jobs, const char *format,
			    const uint64_t *totals)
{
	struct merger *merger =
		merger_create(&(struct merge_options){ .by = BY_ADDRESS, .jobs = jobs });
	struct output out = {};
	struct error err = {};
	count_t found[2] = {};

	assert_int_equal(merger_add(merger, paths, n, &(struct decode_options){}, &err), 0);

	if (!totals) {
		assert_int_equal(merger_write(merger, format_by_name(format), &out, &err), 0);
		merger_destroy(merger);
		return out;
	}
	assert_int_equal(merger_finish(merger, &err), 0);

	struct tally *sum = merger_tally(merger, &err);

	assert_non_null(sum);
	vec_each(entry, &sum->entries)
		found[tally_kind(sum, entry)] += entry->count;
	assert_true(found[0] == count_of(totals[0]) && found[1] == count_of(totals[1]));
	assert_int_equal(encode_tally(sum,
				      &(struct encode_options){ .format = format_by_name(format) },
				      &out, &err),
			 0);
	merger_destroy(merger);
	return out;
}

/* Merge random groups into files of @format until one is left, and compare it with one merge. */
static void check_groupings(uint64_t seed, const char *format, bool mixed_rates)
{
	for (unsigned round = 0; round < ROUNDS; round++) {
		struct job job;

		job_init(&job, &seed, mixed_rates);

		struct output direct = merged(job.paths, FILES, 1, "stream", job.totals);

		for (size_t n = FILES; n > 1;) {
			size_t group = 1 + random_below(&seed, MIN(n, 3)),
			       pick = random_below(&seed, n);
			const char *picked = job.paths[pick];

			job.paths[pick] = job.paths[n - 1];
			job.paths[n - 1] = picked;
			n -= group;

			struct output sum =
				merged(job.paths + n, group, 1 + round % 3, format, nullptr);

			job.paths[n++] = save(&job, &sum);
		}

		struct output grouped = merged(job.paths, 1, 1, "stream", job.totals);

		assert_true(str_eq(output_bytes(&grouped), output_bytes(&direct)));
		output_free(&grouped);
		output_free(&direct);
		job_free(&job);
	}
}

static void any_order_and_grouping_gives_the_same_stream(void **)
{
	check_groupings(1, "stream", true);
}

static void sums_lose_nothing_on_their_way_through_gmon(void **)
{
	check_groupings(2, "gmon", false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(any_order_and_grouping_gives_the_same_stream),
		cmocka_unit_test(sums_lose_nothing_on_their_way_through_gmon),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
