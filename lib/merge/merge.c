#include "merge/merge.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "format/decode.h"
#include "merge/pile.h"
#include "merge/sum.h"

#define MAX_PILES 4

/* One thread's share of the inputs. */
struct worker {
	struct sum sum;
	struct input in;
	struct pile piles[MAX_PILES];
	size_t pile_count;
	bool wants_room; /* a file found no pile */
	struct error err;
	size_t failed_at; /* the file that `err` is about, or SIZE_MAX */
};

struct merger {
	struct merge_options options;
	VEC(struct worker *) workers;
	/* Of the current merger_add(). */
	const char *const *paths;
	size_t total;
	const struct decode_options *decode_options;
	atomic_size_t done, give_up_after;
};

static struct pile *pile_for(struct worker *worker, const struct counters *file)
{
	if (worker->sum.by != BY_ADDRESS || !pile_suits(file))
		return NULL;
	for (size_t i = 0; i < worker->pile_count; i++) {
		if (pile_takes(&worker->piles[i], file))
			return &worker->piles[i];
	}
	worker->wants_room = worker->pile_count == MAX_PILES;
	if (worker->wants_room)
		return NULL;
	pile_init(&worker->piles[worker->pile_count], file, worker->sum.path);
	return &worker->piles[worker->pile_count++];
}

static int add_as_records(struct sum *sum, const struct counters *counters, const char *path,
			  struct error *err)
{
	sum_begin(sum, path);
	return counters_emit_records(counters, &sum->sink, err) < 0 ? -1 : sum_end(sum, err);
}

/* Each run in a file that cat has joined is an input of its own, with its own load address. */
static int take_counters(struct sink *sink, const struct counters *file, struct error *err)
{
	struct worker *worker = container_of(sink, struct worker, sum.sink);
	struct pile *pile = pile_for(worker, file);
	struct sum *sum = &worker->sum;

	if (!pile)
		return add_as_records(sum, file, sum->path, err);
	sum_begin(sum, sum->path);
	return counters_emit_facts(file, &sum->sink, err) < 0 ? -1 : pile_add(pile, file, err);
}

/* Turn the worker's piles into records of @sum. */
static int clear_piles(struct worker *worker, struct sum *sum, struct error *err)
{
	int rc = 0;

	while (!rc && worker->pile_count) {
		struct pile *pile = &worker->piles[--worker->pile_count];

		rc = add_as_records(sum, &pile->sum, pile->path, err);
		pile_free(pile);
	}
	worker->wants_room = false;
	return rc;
}

static int add_file(struct worker *worker, const char *path, const struct decode_options *options)
{
	sum_begin(&worker->sum, strcmp(path, "-") != 0 ? path : "standard input");
	if (decode_file(&worker->in, path, options, &worker->sum.sink, &worker->err) < 0 ||
	    sum_end(&worker->sum, &worker->err) < 0)
		return -1;
	return worker->wants_room ? clear_piles(worker, &worker->sum, &worker->err) : 0;
}

static void work_on(void *context, unsigned number, size_t index)
{
	struct merger *merger = context;
	struct worker *worker = merger->workers.v[number];

	if (index > merger->give_up_after || worker->failed_at != SIZE_MAX)
		return;
	if (add_file(worker, merger->paths[index], merger->decode_options) < 0)
		merger->give_up_after = worker->failed_at = index;
	merger->done++;
	if (!number && merger->options.progress)
		merger->options.progress(merger->done, merger->total);
}

struct merger *merger_create(const struct merge_options *options)
{
	struct merger *merger = mem_zero(1, sizeof(*merger));

	merger->options = *options;
	for (unsigned i = options->jobs ? options->jobs : parallel_processors(); i; i--) {
		struct worker *worker = mem_zero(1, sizeof(*worker));

		worker->failed_at = SIZE_MAX;
		sum_init(&worker->sum, options->by);
		worker->sum.sink.counters = take_counters;
		vec_add(&merger->workers, worker);
	}
	return merger;
}

int merger_add(struct merger *merger, const char *const *paths, size_t n,
	       const struct decode_options *options, struct error *err)
{
	size_t first_failure = SIZE_MAX;

	merger->paths = paths;
	merger->total = n;
	merger->decode_options = options;
	merger->done = 0;
	merger->give_up_after = SIZE_MAX;
	vec_each(worker, &merger->workers)
		(*worker)->err.warn = err->warn;
	parallel_for(n, (unsigned)merger->workers.n, work_on, merger);
	vec_each(worker, &merger->workers) {
		if ((*worker)->failed_at < first_failure) {
			first_failure = (*worker)->failed_at;
			*err = (*worker)->err;
		}
	}
	return first_failure == SIZE_MAX ? 0 : -1;
}

/* Move all that @worker has into @first. */
static int hand_over(struct worker *worker, struct worker *first, struct error *err)
{
	if (worker->pile_count == 1 && !first->pile_count)
		first->piles[first->pile_count++] = worker->piles[--worker->pile_count];
	for (size_t i = 0; worker->pile_count == 1 && i < first->pile_count; i++) {
		int taken = pile_absorb(&first->piles[i], worker->piles, err);

		if (taken < 0)
			return -1;
		if (taken)
			pile_free(&worker->piles[--worker->pile_count]);
	}
	if (clear_piles(worker, &first->sum, err) < 0)
		return -1;
	return sum_absorb(&first->sum, &worker->sum, err);
}

int merger_finish(struct merger *merger, struct error *err)
{
	struct worker *first = merger->workers.v[0];

	for (size_t i = 1; i < merger->workers.n; i++) {
		if (hand_over(merger->workers.v[i], first, err) < 0)
			return -1;
	}
	return merger->options.force ? 0 : builds_check(&first->sum.builds, err);
}

const struct counters *merger_counters(const struct merger *merger)
{
	const struct worker *first = merger->workers.v[0];

	if (first->pile_count != 1 ||
	    !sum_is_only_of(&first->sum, &first->piles->sum.histograms.v->shape))
		return NULL;
	return &first->piles->sum;
}

struct tally *merger_tally(struct merger *merger, struct error *err)
{
	struct worker *first = merger->workers.v[0];

	if (clear_piles(first, &first->sum, err) < 0 || sum_finish(&first->sum, err) < 0)
		return NULL;
	return &first->sum.total;
}

void merger_destroy(struct merger *merger)
{
	vec_each(each, &merger->workers) {
		struct worker *worker = *each;

		while (worker->pile_count)
			pile_free(&worker->piles[--worker->pile_count]);
		sum_free(&worker->sum);
		input_free(&worker->in);
		free(worker);
	}
	vec_free(&merger->workers);
	free(merger);
}
