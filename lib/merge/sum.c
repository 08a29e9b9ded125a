#include "merge/sum.h"

#include "merge/spelling.h"

/* @rec with @shift added to its addresses in the main program. */
static struct record moved(struct sum *sum, const struct record *rec, uint64_t shift)
{
	struct record result = *rec;

	if (!shift)
		return result;
	vec_reserve(&sum->frames, rec->depth);
	result.frames = sum->frames.v;
	for (size_t i = 0; i < rec->depth; i++) {
		sum->frames.v[i] = rec->frames[i];
		sum->frames.v[i].address += frame_may_be_loaded(&rec->frames[i]) ? shift : 0;
	}
	return result;
}

/* @rec with only what holds from one build to the next. */
static struct record reduced(struct sum *sum, const struct record *rec)
{
	struct record result = *rec;

	vec_reserve(&sum->frames, rec->depth);
	result.frames = sum->frames.v;
	for (size_t i = 0; i < rec->depth; i++) {
		const struct frame *frame = &rec->frames[i];

		sum->frames.v[i] = (struct frame){ .module = str_basename(frame->module),
						   .function = frame->function,
						   .role = frame->role };
		if (frame->role == FRAME_LABEL)
			sum->frames.v[i] = *frame;
		if (sum->by == BY_LINE) {
			sum->frames.v[i].file = frame->file;
			sum->frames.v[i].line = frame->line;
		}
	}
	return result;
}

static int add_by_name(struct sum *sum, const struct record *rec, struct error *err)
{
	if (!rec->frames->function.len && rec->frames->address_kind != ADDRESS_NONE)
		return error_set(err,
				 "%s: not symbolized, so it cannot be merged by function or line",
				 sum->path);
	if (rec->kind == RECORD_BLOCK)
		return sink_record(&sum->waiting.sink, rec, err);

	struct record named = reduced(sum, rec);

	return sink_record(&sum->total.sink, &named, err);
}

/* Without addresses, blocks cannot be told apart: each line or function keeps its most-run one. */
static int add_most_run_blocks(struct sum *sum, struct error *err)
{
	struct tally most;

	tally_init(&most);
	for (size_t i = 0; i < sum->waiting.entries.n; i++) {
		struct record block = tally_record(&sum->waiting, i), named = reduced(sum, &block);
		struct tally_entry *entry = tally_entry(&most, &named);

		entry->count = MAX(entry->count, block.count);
	}

	int rc = tally_emit(&most, &sum->total.sink, err);

	tally_free(&most);
	return rc;
}

/* Add @rec to its runs, or else to @unplaced if it may be of some. */
static int add_by_address(struct sum *sum, const struct record *rec, struct tally *unplaced,
			  struct error *err)
{
	bool wanted;
	const struct loaded_range *range = ranges_find(&sum->ranges, rec, &wanted);

	if (!range)
		return sink_record(wanted ? &unplaced->sink : &sum->total.sink, rec, err);

	struct record relative = moved(sum, rec, -range->bias);

	return sink_record(&((struct runs *)range->owner)->records.sink, &relative, err);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct sum *sum = container_of(sink, struct sum, sink);

	return sum->by == BY_ADDRESS ? add_by_address(sum, rec, &sum->waiting, err)
				     : add_by_name(sum, rec, err);
}

static struct runs *runs_of(struct sum *sum, struct pair key, uint64_t load)
{
	uint32_t id = pairs_add(&sum->run_keys, key.a, key.b);

	if (id == sum->runs.n) {
		struct runs *runs = mem_zero(1, sizeof(*runs));

		tally_init(&runs->records);
		runs->lowest_load = load;
		vec_add(&sum->runs, runs);
	}
	sum->runs.v[id]->lowest_load = MIN(sum->runs.v[id]->lowest_load, load);
	return sum->runs.v[id];
}

/* The line is kept as it would read at load address 0. */
static int take_text(struct sum *sum, struct histogram text, struct error *err)
{
	struct loaded_range range = { text.low, text.high, text.low - text.low % LOAD_PAGE, NULL };
	struct runs *runs = runs_of(
		sum, (struct pair){ text.high - text.low, text.low % LOAD_PAGE }, range.bias);

	range.owner = runs;
	text.low -= range.bias;
	text.high -= range.bias;
	if (sink_histogram(&runs->records.sink, &text, err) < 0)
		return -1;
	return ranges_add(&sum->ranges, range, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct sum *sum = container_of(sink, struct sum, sink);
	bool is_module = fact->kind == FACT_MODULE, is_histogram = fact->kind == FACT_HISTOGRAM;

	if ((is_module || is_histogram) && sum->by != BY_ADDRESS)
		return 0;
	if (is_module && fact->module.build_id.len)
		builds_add_id(&sum->builds, fact->module.path, fact->module.build_id, sum->path);
	if (is_histogram && fact->histogram.whole_text) {
		builds_add_text(&sum->builds, &fact->histogram, sum->path);
		if (!fact->histogram.module.len)
			return take_text(sum, fact->histogram, err);
	}
	return sink_fact(&sum->total.sink, fact, err);
}

void sum_init(struct sum *sum, enum grouping by)
{
	*sum = (struct sum){ .sink = { .record = take_record, .fact = take_fact }, .by = by };
	tally_init(&sum->total);
	tally_init(&sum->waiting);
}

void sum_begin(struct sum *sum, const char *path)
{
	sum->path = path;
	sum->ranges.list.n = 0;
}

/* Their "#histogram" line may have come after them. */
static int place_waiting(struct sum *sum, struct error *err)
{
	for (size_t i = 0; i < sum->waiting.entries.n; i++) {
		struct record rec = tally_record(&sum->waiting, i);

		if (add_by_address(sum, &rec, &sum->total, err) < 0)
			return -1;
	}
	return 0;
}

int sum_end(struct sum *sum, struct error *err)
{
	int rc = sum->by == BY_ADDRESS ? place_waiting(sum, err) : add_most_run_blocks(sum, err);

	tally_free(&sum->waiting);
	tally_init(&sum->waiting);
	return rc;
}

int sum_absorb(struct sum *sum, struct sum *more, struct error *err)
{
	builds_add_all(&sum->builds, &more->builds);
	for (size_t i = 0; i < more->runs.n; i++) {
		struct runs *runs =
			runs_of(sum, more->run_keys.keys.v[i], more->runs.v[i]->lowest_load);

		if (tally_emit(&more->runs.v[i]->records, &runs->records.sink, err) < 0)
			return -1;
	}
	return tally_emit(&more->total, &sum->total.sink, err);
}

bool sum_is_only_of(const struct sum *sum, const struct histogram *hist)
{
	const struct runs *runs = sum->runs.n ? sum->runs.v[0] : NULL;
	/* One "#module" line and one "#histogram" line. */
	size_t notes = sum->total.facts.list.n + (runs ? runs->records.facts.list.n : 0);

	return notes == 2 && !sum->total.entries.n && sum->runs.n <= 1 &&
	       (!runs || (!runs->records.entries.n && hist->low - runs->lowest_load < LOAD_PAGE));
}

/* The usual case needs no second copy of the records. */
static void take_over(struct sum *sum, struct runs *runs)
{
	struct tally empty = sum->total;

	sum->total = runs->records;
	runs->records = empty;
	runs->records.facts = sum->total.facts;
	sum->total.facts = empty.facts;
	vec_each(frame, &sum->total.frames)
		frame->address += frame_may_be_loaded(frame) ? runs->lowest_load : 0;
}

static int add_at_lowest_load(struct sum *sum, struct runs *runs, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < runs->records.facts.list.n; i++) {
		struct histogram text = runs->records.facts.list.v[i].histogram;

		text.low += runs->lowest_load;
		text.high += runs->lowest_load;
		rc = sink_histogram(&sum->total.sink, &text, err);
	}
	if (sum->runs.n == 1 && !sum->total.entries.n)
		take_over(sum, runs);
	for (size_t i = 0; !rc && i < runs->records.entries.n; i++) {
		struct record relative = tally_record(&runs->records, i);
		struct record rec = moved(sum, &relative, runs->lowest_load);

		rc = sink_record(&sum->total.sink, &rec, err);
	}
	return rc;
}

int sum_finish(struct sum *sum, struct error *err)
{
	vec_each(runs, &sum->runs) {
		if (add_at_lowest_load(sum, *runs, err) < 0)
			return -1;
	}
	return unify_spellings(&sum->total, err);
}

void sum_free(struct sum *sum)
{
	vec_each(runs, &sum->runs) {
		tally_free(&(*runs)->records);
		free(*runs);
	}
	vec_free(&sum->runs);
	vec_free(&sum->ranges.list);
	vec_free(&sum->frames);
	pairs_free(&sum->run_keys);
	builds_free(&sum->builds);
	tally_free(&sum->total);
	tally_free(&sum->waiting);
}
