/* The queue that puts the kernel's records in time order. */
#include "format/perf/perf.h"

/* A record that is not in the mapped file, with the place that a message about it should give. */
struct copied_record {
	const char *path;
	uint64_t place;
	char bytes[];
};

static bool is_mapped(const struct perf *perf, const char *bytes)
{
	return (uintptr_t)bytes - (uintptr_t)perf->mapped.p < perf->mapped.len;
}

static char *bytes_of(struct keyed queued)
{
	return (char *)queued.item; /* NOLINT(performance-no-int-to-ptr) */
}

static size_t size_of(const struct perf *perf, const char *bytes)
{
	return load_uint(bytes + 6, 2, perf->big_endian);
}

/* Null if the record is in the mapped file. */
static struct copied_record *copy_of(const struct perf *perf, char *bytes)
{
	return is_mapped(perf, bytes) ? nullptr : container_of(bytes, struct copied_record, bytes);
}

/* If side-band records have no times, all records stay in the order of the file. */
uint64_t perf_record_time(const struct perf *perf, const struct perf_record *record)
{
	const struct perf_event *event = perf->events.v;

	if (!event->sample_id_all || !(event->sample_type & SAMPLE_TIME))
		return 0;
	if (record->type != RECORD_PERF_SAMPLE) {
		struct cursor cur = record->body;

		return perf_take_sample_id(perf, &cur);
	}

	uint32_t number = perf_sample_event(perf, &record->body);

	if (number == NO_ID || !(event[number].sample_type & SAMPLE_TIME))
		return perf->latest;

	uint64_t time = perf_peek(
		&record->body,
		perf_fields_size(&event[number], SAMPLE_IDENTIFIER | SAMPLE_IP | SAMPLE_TID));

	return time < OFF_CPU_TIME ? time : perf->latest;
}

void perf_enqueue(struct perf *perf, const struct perf_record *record, const char *path,
		  uint64_t place)
{
	uint64_t time = perf_record_time(perf, record);
	const char *bytes = record->bytes.p;

	if (!is_mapped(perf, bytes)) {
		struct copied_record *copy =
			mem_resize(nullptr, 1, sizeof(*copy) + record->bytes.len);

		copy->path = path;
		copy->place = place;
		bytes = memcpy(copy->bytes, bytes, record->bytes.len);
	}
	vec_add(&perf->queue, (struct keyed){ time, (uintptr_t)bytes });
	perf->latest = MAX(perf->latest, time);
}

/* Returns what is wrong with the record, or null. */
static const char *handle(struct perf *perf, const char *bytes)
{
	struct str whole = { bytes, size_of(perf, bytes) };
	struct cursor cur = cursor_over(nullptr, whole, perf->big_endian);
	struct perf_record record;
	const char *cause = nullptr;

	if (perf_take_record(&cur, &record) <= 0)
		return "a record changed while it was read";
	if (record.type == RECORD_PERF_SAMPLE)
		cause = perf_read_sample(perf, &record);
	else
		perf_read_sideband(perf, &record);
	return record.body.overrun ? "a record is too short for its fields" : cause;
}

/* While a sample with a copy of its stack is unwound, fetch the start of the @next record. */
static void prefetch_stack(const struct perf *perf, const char *bytes, const char *next)
{
	constexpr size_t FETCHED = 1024;

	for (size_t at = 0; size_of(perf, bytes) > FETCHED && at < FETCHED; at += CACHE_LINE)
		prefetch(next + at);
}

static size_t end_of_run(const struct keyed *items, size_t start, size_t n)
{
	while (start + 1 < n && items[start].key <= items[start + 1].key)
		start++;
	return MIN(start + 1, n);
}

/* Each processor's records are in order already, so merging those runs beats a general sort. */
static void sort_queue(struct perf *perf)
{
	size_t n = perf->queue.n;

	while (end_of_run(perf->queue.v, 0, n) < n) {
		typeof(perf->queue) from = perf->queue;

		vec_reserve(&perf->spare_queue, n);
		perf->queue = perf->spare_queue;
		perf->spare_queue = from;
		for (size_t to = 0; to < n;) {
			size_t left = to, middle = end_of_run(from.v, left, n);
			size_t right = middle, end = end_of_run(from.v, right, n);

			while (to < end) {
				bool take_left =
					left < middle &&
					(right == end || from.v[left].key <= from.v[right].key);

				perf->queue.v[to++] = from.v[take_left ? left++ : right++];
			}
		}
		perf->queue.n = n;
	}
}

int perf_flush(struct perf *perf, uint64_t limit, struct error *err)
{
	size_t done = 0;
	int rc = 0;

	sort_queue(perf);
	for (; done < perf->queue.n && perf->queue.v[done].key <= limit; done++) {
		char *bytes = bytes_of(perf->queue.v[done]);
		struct copied_record *copy = copy_of(perf, bytes);

		if (done + 1 < perf->queue.n)
			prefetch_stack(perf, bytes, bytes_of(perf->queue.v[done + 1]));

		const char *cause = handle(perf, bytes);

		if (cause && !rc)
			rc = error_at(err, copy ? copy->path : perf->collector.path,
				      copy ? copy->place : (uint64_t)(bytes - perf->mapped.p), "%s",
				      cause);
		free(copy);
	}
	perf->queue.n -= done;
	if (done)
		memmove(perf->queue.v, perf->queue.v + done, perf->queue.n * sizeof(struct keyed));
	perf_match_deferred(perf, false);
	return rc || !perf->has_features ? rc : chains_trim(&perf->chains, err);
}

void perf_free_queue(struct perf *perf)
{
	vec_each(queued, &perf->queue)
		free(copy_of(perf, bytes_of(*queued)));
	vec_free(&perf->queue);
	vec_free(&perf->spare_queue);
}
