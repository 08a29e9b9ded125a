/* The collector's last step: checking the options against the file, and feeding the sink. */
#include "base/sort.h"
#include "format/common/collector.h"

/* A batch of records ends early once it has this many frames. */
#define BATCH_FRAMES 4096

/* Fail or warn if the options ask for something that the file does not have. */
static int check_options(const struct collector *collector, struct error *err)
{
	const struct decode_options *options = collector->options;
	struct output known = {};
	bool any = !options->events.n;

	if (collector->lacks_times && decode_needs_times(options))
		return error_set(err,
				 "%s: --time and --label time need times, which its samples lack",
				 collector->path);
	vec_each(event, &collector->events) {
		any |= event->wanted;
		output_printf(&known, " %.*s", STR_FMT(event->unit.name));
	}
	if (!any)
		error_set(err, "%s: no event '%.*s'; it has:%.*s", collector->path,
			  STR_FMT(options->events.v[0]), STR_FMT(output_bytes(&known)));
	else if (collector->left_out && !collector->tally.entries.n)
		error_warn(err, "%s: no sample is of the chosen %s", collector->path,
			   !options->time_to			 ? "processes"
			   : options->pids.n || options->comms.n ? "processes and time"
								 : "time");
	output_free(&known);
	return any ? 0 : -1;
}

/* Drop the modifiers from the events' names, except where two differ in nothing else. */
static void shorten_names(struct collector *collector)
{
	struct strings briefs = {};
	size_t *sharers = mem_zero(collector->events.n, sizeof(*sharers));

	vec_each(event, &collector->events)
		sharers[strings_add(&briefs, event->brief)] += event->seen;
	vec_each(event, &collector->events) {
		if (sharers[strings_find(&briefs, event->brief)] == 1)
			event->unit.name = event->brief;
	}
	free(sharers);
	strings_free(&briefs);
}

/* Only modules that have a frame are described, in the order of their first frames. */
static int emit_modules(struct collector *collector, struct sink *sink, struct error *err)
{
	const struct tally *tally = &collector->tally;
	bool *frame_used = mem_zero(tally->frames.n, sizeof(*frame_used));
	bool *emitted = mem_zero(collector->modules.n, sizeof(*emitted));
	int rc = 0;

	vec_each(entry, &tally->entries) {
		for (size_t i = 0; i < entry->depth; i++)
			frame_used[entry->frames[i]] = true;
	}
	for (size_t i = 0; !rc && i < tally->frames.n; i++) {
		if (!frame_used[i] || tally->frames.v[i].role == FRAME_LABEL)
			continue;

		uint32_t id = strings_find(&collector->module_names, tally->frames.v[i].module);
		struct module_facts module = collector->modules.v[id];

		module.base = STR("");
		rc = emitted[id] ? 0 : sink_module(sink, &module, err);
		emitted[id] = true;
	}
	free(frame_used);
	free(emitted);
	return rc;
}

/* A default matters only where there is a choice. */
static int emit_default_unit(const struct collector *collector, struct sink *sink,
			     struct error *err)
{
	size_t wanted = 0;

	vec_each(event, &collector->events)
		wanted += event->wanted;
	if (wanted < 2 || collector->default_event == NO_ID)
		return 0;

	const struct sampled_event *event = &collector->events.v[collector->default_event];
	struct fact fact = { .kind = FACT_DEFAULT_UNIT, .default_unit = event->unit.name };

	return event->wanted ? sink_fact(sink, &fact, err) : 0;
}

/* At item @at of @n, prefetch the entry 16 items ahead and the frames of the one 8 ahead. */
static void prefetch_entries(const struct tally_entry *entries, const struct keyed *items, size_t n,
			     size_t at)
{
	if (at + 16 < n)
		prefetch(&entries[items[at + 16].item]);
	if (at + 8 < n)
		prefetch(entries[items[at + 8].item].frames);
}

/* A key holds as many frames as fit, from the root inward, and 0 past the leaf. */
static bool key_by_callers(const void *context, struct keyed *items, size_t n, size_t level)
{
	const struct tally *tally = context;
	size_t bits = 64 - (size_t)__builtin_clzll(tally->frames.n), per_key = 64 / bits;
	uint64_t any = 0;

	for (size_t i = 0; i < n; i++) {
		const struct tally_entry *entry = &tally->entries.v[items[i].item];
		uint64_t key = 0;

		prefetch_entries(tally->entries.v, items, n, i);
		for (size_t at = level * per_key; at < (level + 1) * per_key; at++)
			key = key << bits |
			      (at < entry->depth ? entry->frames[entry->depth - 1 - at] + 1 : 0);
		items[i].key = key;
		any |= key;
	}
	return any;
}

/* The record of @entry, in its event's final unit. Its frames are put at @frames. */
static struct record record_of(const struct collector *collector, const struct tally_entry *entry,
			       struct frame *frames)
{
	struct str name = tally_unit(&collector->tally, entry).name;
	struct unit unit = collector->events.v[strings_find(&collector->event_names, name)].unit;

	for (size_t i = 0; i < entry->depth; i++)
		frames[i] = collector->tally.frames.v[entry->frames[i]];
	if (unit.varying)
		unit.mul = 1;
	return (struct record){ .count = unit.varying ? entry->count : entry->samples,
				.unit = unit,
				.frames = frames,
				.depth = entry->depth,
				.samples = entry->samples };
}

static size_t shared_callers(const struct tally_entry *a, const struct tally_entry *b)
{
	size_t n = 0;

	while (n < MIN(a->depth, b->depth) &&
	       a->frames[a->depth - 1 - n] == b->frames[b->depth - 1 - n])
		n++;
	return n;
}

/*
 * Stacks go out sorted from the root, so that each shares most of its callers with the one before.
 * The programs that follow can then reuse their work for those (see struct record).
 */
static int emit_records(const struct collector *collector, struct sink *sink, struct error *err)
{
	const struct tally_entry *entries = collector->tally.entries.v;
	size_t n = collector->tally.entries.n, deepest = 0;
	struct keyed *order = mem_zero(n, sizeof(*order));
	int rc = 0;

	for (size_t i = 0; i < n; i++) {
		order[i].item = i;
		deepest = MAX(deepest, entries[i].depth);
	}
	sort_by_levels(order, n, n, key_by_callers, &collector->tally);

	struct frame *frames = mem_resize(nullptr, BATCH_FRAMES + deepest, sizeof(*frames));

	for (size_t next = 0; !rc && next < n;) {
		struct record batch[RECORD_BATCH];
		size_t size = 0;

		for (size_t used = 0; size < RECORD_BATCH && used < BATCH_FRAMES && next < n;
		     size++) {
			prefetch_entries(entries, order, n, next);

			const struct tally_entry *entry = &entries[order[next++].item];

			batch[size] = record_of(collector, entry, frames + used);
			if (size)
				batch[size].shared =
					shared_callers(entry, &entries[order[next - 2].item]);
			used += batch[size].depth;
		}
		rc = sink_records(sink, batch, size, err);
	}
	free(frames);
	free(order);
	return rc;
}

int collector_emit(struct collector *collector, struct sink *sink, struct error *err)
{
	if (check_options(collector, err) < 0)
		return -1;
	shorten_names(collector);
	if (emit_default_unit(collector, sink, err) < 0 || emit_modules(collector, sink, err) < 0)
		return -1;
	return emit_records(collector, sink, err);
}
