#include "merge/merge.h"

#include <stdatomic.h>

#include "base/parallel.h"
#include "format/decode.h"
#include "merge/gmon_sum.h"
#include "merge/sum.h"
#include "unwind/unwind.h"

/* One thread's share of the inputs. */
struct merge_worker {
	struct sum sum;
	struct input in;
	struct search search;
	struct unwinder *unwinder;
	struct gmon_sum *gmon; /* gmon files that are not in `sum` yet; may be null */
	const char *gmon_path; /* the first of them by name, for messages */
	struct error err;
	size_t failed_at; /* the file that `err` is about, or SIZE_MAX */
};

struct merger {
	struct merge_options options;
	VEC(struct merge_worker *) workers;
	/* Of the current merger_add(). */
	const char *const *paths;
	size_t total;
	const struct decode_options *decode_options;
	atomic_size_t done, give_up_after;
};

static const char *first_by_name(const char *a, const char *b)
{
	return strcmp(a, b) < 0 ? a : b;
}

static int add_as_records(struct sum *sum, const struct counters *counters, const char *path,
			  struct error *err)
{
	const char *current = sum->path;

	sum_begin(sum, path);

	int rc = counters_emit_records(counters, &sum->sink, err) < 0 ? -1 : sum_end(sum, err);

	sum_begin(sum, current);
	return rc;
}

/* Move the worker's sum of gmon files into its records. */
static int flush_gmon(struct merge_worker *worker, struct error *err)
{
	int rc = worker->gmon ? add_as_records(&worker->sum, gmon_sum_finish(worker->gmon),
					       worker->gmon_path, err)
			      : 0;

	gmon_sum_destroy(worker->gmon);
	worker->gmon = nullptr;
	return rc;
}

/* Each run in a file that cat has joined is an input of its own, with its own load address. */
static int take_counters(struct sink *sink, const struct counters *run, struct error *err)
{
	struct merge_worker *worker = container_of(sink, struct merge_worker, sum.sink);
	int added = worker->gmon ? gmon_sum_add(worker->gmon, run, err) : 0;

	if (added) {
		worker->gmon_path = first_by_name(worker->gmon_path, worker->sum.path);
		return MIN(added, 0);
	}

	struct gmon_sum *fresh = worker->sum.by == BY_ADDRESS ? gmon_sum_create(run) : nullptr;

	if (!fresh)
		return add_as_records(&worker->sum, run, worker->sum.path, err);

	int rc = flush_gmon(worker, err);

	worker->gmon = fresh;
	worker->gmon_path = worker->sum.path;
	return rc < 0 || gmon_sum_add(fresh, run, err) < 0 ? -1 : 0;
}

static int add_file(struct merge_worker *worker, const char *path, struct decode_options options)
{
	options.unwinder = worker->unwinder;
	sum_begin(&worker->sum, strcmp(path, "-") != 0 ? path : "standard input");
	if (decode_file(&worker->in, path, &options, &worker->sum.sink, &worker->err) < 0)
		return -1;
	return sum_end(&worker->sum, &worker->err);
}

static void work_on(void *context, unsigned number, size_t index)
{
	struct merger *merger = context;
	struct merge_worker *worker = merger->workers.v[number];

	if (index > merger->give_up_after || worker->failed_at != SIZE_MAX)
		return;
	if (add_file(worker, merger->paths[index], *merger->decode_options) < 0)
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
		struct merge_worker *worker = mem_zero(1, sizeof(*worker));

		worker->failed_at = SIZE_MAX;
		worker->unwinder = unwinder_create(&worker->search);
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
static int hand_over(struct merge_worker *worker, struct merge_worker *first, struct error *err)
{
	int added =
		first->gmon && worker->gmon ? gmon_sum_absorb(first->gmon, worker->gmon, err) : 0;

	if (!first->gmon) {
		first->gmon = worker->gmon;
		first->gmon_path = worker->gmon_path;
		worker->gmon = nullptr;
	}
	if (added > 0)
		first->gmon_path = first_by_name(first->gmon_path, worker->gmon_path);
	if (added < 0 || (!added && flush_gmon(worker, err) < 0))
		return -1;
	return sum_absorb(&first->sum, &worker->sum, err);
}

int merger_finish(struct merger *merger, struct error *err)
{
	struct merge_worker *first = merger->workers.v[0];

	for (size_t i = 1; i < merger->workers.n; i++) {
		if (hand_over(merger->workers.v[i], first, err) < 0)
			return -1;
	}
	if (!sum_is_empty(&first->sum) && flush_gmon(first, err) < 0)
		return -1;
	return merger->options.force ? 0 : builds_check(&first->sum.builds, err);
}

const struct counters *merger_counters(struct merger *merger)
{
	struct gmon_sum *gmon = merger->workers.v[0]->gmon;

	return gmon ? gmon_sum_finish(gmon) : nullptr;
}

struct tally *merger_tally(struct merger *merger, struct error *err)
{
	struct merge_worker *first = merger->workers.v[0];

	if (flush_gmon(first, err) < 0 || sum_finish(&first->sum, err) < 0)
		return nullptr;
	return &first->sum.total;
}

void merger_destroy(struct merger *merger)
{
	vec_each(each, &merger->workers) {
		struct merge_worker *worker = *each;

		gmon_sum_destroy(worker->gmon);
		sum_free(&worker->sum);
		unwinder_destroy(worker->unwinder);
		search_free(&worker->search);
		input_free(&worker->in);
		free(worker);
	}
	vec_free(&merger->workers);
	free(merger);
}
