#include "merge/sum.h"

#include "merge/module_aliases.h"

/* @rec with @shift added to its addresses in the main program. */
static struct record shifted(struct sum *sum, const struct record *rec, uint64_t shift)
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

static int add_by_name(struct sum *sum, const struct record *rec, struct error *err)
{
	if (!rec->frames->function.len && rec->frames->address_kind != ADDRESS_NONE)
		return error_set(err,
				 "%s: not symbolized, so it cannot be merged by function or line",
				 sum->path);
	return sink_record(rec->kind == RECORD_BLOCK ? &sum->waiting.sink : &sum->coarsener.sink,
			   rec, err);
}

/* Without addresses, blocks cannot be told apart: each line or function keeps its most-run one. */
static int add_most_run_blocks(struct sum *sum, struct error *err)
{
	struct tally most;

	tally_init(&most);
	for (size_t i = 0; i < sum->waiting.entries.n; i++) {
		struct record block = tally_record(&sum->waiting, i);
		struct record named = coarsener_apply(&sum->coarsener, &block);
		struct tally_entry *entry = tally_entry(&most, &named);

		entry->count = MAX(entry->count, block.count);
	}

	int rc = tally_emit(&most, &sum->total.sink, err);

	tally_free(&most);
	return rc;
}

/* A record that may include a load address, but lies in no known range, goes to @unplaced. */
static int add_by_address(struct sum *sum, const struct record *rec, struct tally *unplaced,
			  struct error *err)
{
	bool may_be_loaded;
	const struct loaded_range *range = ranges_find(&sum->ranges, rec, &may_be_loaded);

	if (!range)
		return sink_record(may_be_loaded ? &unplaced->sink : &sum->total.sink, rec, err);

	struct record relative = shifted(sum, rec, -range->bias);

	return sink_record(&((struct program_runs *)range->owner)->records.sink, &relative, err);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct sum *sum = container_of(sink, struct sum, sink);

	return sum->by == BY_ADDRESS ? add_by_address(sum, rec, &sum->waiting, err)
				     : add_by_name(sum, rec, err);
}

static struct program_runs *program_of(struct sum *sum, struct pair key, uint64_t load)
{
	uint32_t id = pairs_add(&sum->program_keys, key.a, key.b);

	if (id == sum->programs.n) {
		struct program_runs *program = mem_zero(1, sizeof(*program));

		tally_init(&program->records);
		program->lowest_load = load;
		vec_add(&sum->programs, program);
	}
	sum->programs.v[id]->lowest_load = MIN(sum->programs.v[id]->lowest_load, load);
	return sum->programs.v[id];
}

/* Note where a run of the main program was loaded. Its histogram is kept as if that were 0. */
static int take_text(struct sum *sum, struct histogram text, struct error *err)
{
	struct loaded_range range = { text.low, text.high, text.low - text.low % LOAD_PAGE,
				      nullptr };
	struct program_runs *program = program_of(
		sum, (struct pair){ text.high - text.low, text.low % LOAD_PAGE }, range.bias);

	range.owner = program;
	text.low -= range.bias;
	text.high -= range.bias;
	if (sink_histogram(&program->records.sink, &text, err) < 0)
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
	coarsener_init(&sum->coarsener, by, &sum->total.sink);
	sum->coarsener.across_builds = true;
	tally_init(&sum->waiting);
}

void sum_begin(struct sum *sum, const char *path)
{
	sum->path = path;
	sum->ranges.list.n = 0;
}

/* The histogram that gives a record's load address may have come after the record. */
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
	for (size_t i = 0; i < more->programs.n; i++) {
		struct program_runs *program = program_of(sum, more->program_keys.keys.v[i],
							  more->programs.v[i]->lowest_load);

		if (tally_emit(&more->programs.v[i]->records, &program->records.sink, err) < 0)
			return -1;
	}
	return tally_emit(&more->total, &sum->total.sink, err);
}

bool sum_is_empty(const struct sum *sum)
{
	return !sum->total.facts.list.n && !sum->total.entries.n && !sum->programs.n;
}

/* Make the records of @program the total, which has none yet, without copying them. */
static void take_over(struct sum *sum, struct program_runs *program)
{
	struct tally empty = sum->total;

	sum->total = program->records;
	program->records = empty;
	program->records.facts = sum->total.facts;
	sum->total.facts = empty.facts;
	vec_each(frame, &sum->total.frames)
		frame->address += frame_may_be_loaded(frame) ? program->lowest_load : 0;
}

static int add_at_lowest_load(struct sum *sum, struct program_runs *program, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < program->records.facts.list.n; i++) {
		struct histogram text = program->records.facts.list.v[i].histogram;

		text.low += program->lowest_load;
		text.high += program->lowest_load;
		rc = sink_histogram(&sum->total.sink, &text, err);
	}
	if (sum->programs.n == 1 && !sum->total.entries.n)
		take_over(sum, program);
	for (size_t i = 0; !rc && i < program->records.entries.n; i++) {
		struct record relative = tally_record(&program->records, i);
		struct record rec = shifted(sum, &relative, program->lowest_load);

		rc = sink_record(&sum->total.sink, &rec, err);
	}
	return rc;
}

int sum_finish(struct sum *sum, struct error *err)
{
	vec_each(program, &sum->programs) {
		if (add_at_lowest_load(sum, *program, err) < 0)
			return -1;
	}
	return merge_module_aliases(&sum->total, err);
}

void sum_free(struct sum *sum)
{
	vec_each(program, &sum->programs) {
		tally_free(&(*program)->records);
		free(*program);
	}
	vec_free(&sum->programs);
	vec_free(&sum->ranges.list);
	vec_free(&sum->frames);
	pairs_free(&sum->program_keys);
	coarsener_free(&sum->coarsener);
	builds_free(&sum->builds);
	tally_free(&sum->total);
	tally_free(&sum->waiting);
}
