/*
 * The traces of MINIX's sprofile. The old form, up to MINIX 3.2.0, has the name of the process in
 * every sample. The new form has an endpoint, which is MINIX's id for a process.
 */
#include <inttypes.h>

#include "base/cursor.h"
#include "format/common/collector.h"

#define MAGIC STR("stat\n")

enum {
	HEADER_MAX = 128,
	OLD_NAME_SIZE = 8,
	OLD_RECORD_SIZE = 12,
	NEW_TOTALS_SIZE = 20,
	NEW_SAMPLE_SIZE = 8,
	NEW_SIZE_MAX = 4096,
	BATCH = 2 * NEW_SIZE_MAX,
};

struct trace {
	struct input *in;
	struct collector collector;
	uint32_t event;

	bool is_new;
	bool overflowed; /* the buffer filled up, and was saved with its unused end */
	uint64_t total, idle, system, user;
	uint64_t bytes;			  /* of records, if that is known */
	size_t sample_size, process_size; /* in the new form */

	uint64_t taken;	      /* samples read so far */
	struct pairs places;  /* the name or endpoint of a process, and an address in it */
	VEC(uint64_t) counts; /* for each place */
	struct pairs endpoints;
	VEC(struct str) names; /* for each endpoint */
};

/*
 * Step @head over the two lines of text that start a trace. Returns how many numbers the second
 * has: 4 in the old form, 3 in the new, and 0 if this is no header.
 */
static size_t take_header(struct str *head, uint64_t numbers[static 4])
{
	size_t n = 0;

	if (!str_starts(*head, MAGIC) ||
	    !memchr(head->p + MAGIC.len, '\n', MIN(head->len, HEADER_MAX) - MAGIC.len))
		return 0;
	*head = str_from(*head, MAGIC.len);
	for (struct str line = str_cut(head, '\n'), word; (word = str_word(&line)).len;) {
		if (n == 4 || !parse_decimal(word, &numbers[n++]))
			return 0;
	}
	return n;
}

static bool probe_minix(struct str head)
{
	return take_header(&head, (uint64_t[4]){}) >= 3;
}

static int read_header(struct trace *trace, struct error *err)
{
	struct input *in = trace->in;
	struct str head, rest;
	uint64_t numbers[4];

	if (input_peek(in, BATCH, &head, err) < 0)
		return -1;
	rest = head;

	size_t n = take_header(&rest, numbers);
	struct cursor cur = cursor_over(in->path, rest, false);

	trace->is_new = n == 3;
	if (n < 3)
		return error_at(err, in->path, in->offset, "not the header of a sprofile trace");
	if (trace->is_new) {
		if (numbers[0] < NEW_TOTALS_SIZE || MIN(numbers[1], numbers[2]) < NEW_SAMPLE_SIZE ||
		    MAX(numbers[1], numbers[2]) > NEW_SIZE_MAX)
			return error_at(err, in->path, in->offset, "impossible sizes of records");

		struct cursor totals = cursor_part(&cur, numbers[0]);

		trace->sample_size = numbers[1];
		trace->process_size = numbers[2];
		trace->bytes = cursor_u32(&totals);
		trace->overflowed = trace->bytes == UINT32_MAX;
		for (size_t i = 0; i < 4; i++)
			numbers[i] = cursor_u32(&totals);
	}
	trace->total = numbers[0];
	trace->idle = numbers[1];
	trace->system = numbers[2];
	trace->user = numbers[3];
	input_consume(in, head.len - rest.len + cur.at);
	return cursor_check(&cur, in->offset, "the block of totals", err);
}

static inline void count_sample(struct trace *trace, uint64_t process, uint64_t address)
{
	uint32_t id = pairs_add(&trace->places, process, address);

	if (id == trace->counts.n)
		vec_add(&trace->counts, 0);
	trace->counts.v[id]++;
	trace->taken++;
}

/* These two take whole records, up to a total of @limit samples, and return the bytes used. */
static size_t take_old(struct trace *trace, struct str bytes, uint64_t limit)
{
	size_t at = 0;

	for (; bytes.len - at >= OLD_RECORD_SIZE && trace->taken < limit; at += OLD_RECORD_SIZE)
		count_sample(trace, load_uint(bytes.p + at, OLD_NAME_SIZE, false),
			     load_uint(bytes.p + at + OLD_NAME_SIZE, 4, false));
	return at;
}

/* Records have no type field. An endpoint's first record names it, and its others are samples. */
static size_t take_new(struct trace *trace, struct str bytes, uint64_t limit)
{
	struct cursor cur = cursor_over(nullptr, bytes, false);

	while (cursor_left(&cur) >= NEW_SAMPLE_SIZE && trace->taken < limit) {
		uint64_t endpoint = load_uint(cur.data + cur.at, 4, false);
		bool known = pairs_find(&trace->endpoints, endpoint, 0) != NO_ID;
		const char *record = (const char *)cursor_take(&cur, known ? trace->sample_size
									   : trace->process_size);

		if (!record)
			break;
		if (known) {
			count_sample(trace, endpoint, load_uint(record + 4, 4, false));
			continue;
		}

		struct str name = { record + 4, strnlen(record + 4, trace->process_size - 4) };

		pairs_add(&trace->endpoints, endpoint, 0);
		vec_add(&trace->names, arena_copy(&trace->collector.arena, name));
	}
	return cur.at;
}

static bool is_zero(struct str bytes)
{
	return !bytes.len || (!bytes.p[0] && !memcmp(bytes.p, bytes.p + 1, bytes.len - 1));
}

/* Reads to the end of the file, or to another trace that was appended to it. */
static int read_records(struct trace *trace, struct error *err)
{
	struct input *in = trace->in;
	uint64_t start = in->offset;

	for (size_t used = 1; used;) {
		bool complete = trace->taken >= trace->system;
		struct str bytes;

		if (input_peek(in, BATCH, &bytes, err) < 0)
			return -1;
		if (!bytes.len || (complete && probe_minix(bytes)))
			break;

		struct str record = { bytes.p, MIN(bytes.len, OLD_RECORD_SIZE) };

		if (complete && (trace->overflowed || is_zero(record)))
			used = trace->overflowed ? bytes.len : record.len;
		else
			used = (trace->is_new ? take_new : take_old)(
				trace, bytes, complete ? trace->taken + 1 : trace->system);
		if (!used)
			return error_at(err, in->path, in->offset, "a record is cut short");
		input_consume(in, used);
	}
	if (trace->taken < trace->system && (!trace->is_new || in->offset - start != trace->bytes))
		return error_at(err, in->path, in->offset,
				"the trace is cut short after %" PRIu64 " of %" PRIu64 " samples",
				trace->taken, trace->system);
	if ((u128)trace->idle + trace->taken + trace->user != trace->total)
		error_warn(err, "%s: its ticks do not add up to the %" PRIu64 " in its header",
			   in->path, trace->total);
	if (trace->overflowed)
		error_warn(err, "%s: the buffer filled up, so the end of the run is missing",
			   in->path);
	return 0;
}

static int add(struct trace *trace, struct str name, struct frame frame, uint64_t count,
	       struct error *err)
{
	struct collector *collector = &trace->collector;
	struct task task = { .pid = NO_ID, .tid = NO_ID, .process = name, .thread = name };

	if (!collector_selects(collector, &task))
		return 0;
	collector_begin(collector, &task);

	uint32_t module = collector_module(collector, name.len ? name : UNKNOWN_MODULE, STR(""));

	collector_push(collector, collector_frame(collector, module, frame));
	return collector_end(collector, trace->event, count, count, err);
}

static int add_all(struct trace *trace, struct error *err)
{
	for (size_t i = 0; i < trace->counts.n; i++) {
		struct pair place = trace->places.keys.v[i];
		uint64_t letters = htole64(place.a);
		const char *text = (const char *)&letters;
		struct str name =
			trace->is_new ? trace->names.v[pairs_find(&trace->endpoints, place.a, 0)]
				      : (struct str){ text, strnlen(text, OLD_NAME_SIZE) };

		if (add(trace, name, frame_at(name, place.b, 1), trace->counts.v[i], err) < 0)
			return -1;
	}
	if (add(trace, STR("[idle]"), (struct frame){ .function = STR("[idle]") }, trace->idle,
		err) < 0)
		return -1;
	return add(trace, STR("[user]"), (struct frame){ .function = STR("[user]") }, trace->user,
		   err);
}

static void forget_records(struct trace *trace)
{
	pairs_free(&trace->places);
	pairs_free(&trace->endpoints);
	vec_free(&trace->counts);
	vec_free(&trace->names);
	trace->taken = 0;
	trace->overflowed = false;
}

/* A file may hold several traces in a row. Nothing after damage is read, even with --salvage. */
static int read_traces(struct trace *trace, struct error *err)
{
	const struct decode_options *options = trace->collector.options;
	struct str rest;

	do {
		bool is_first = !trace->in->offset;

		forget_records(trace);
		if (read_header(trace, err) < 0)
			return is_first ? -1 : format_salvage(options, err);
		if (read_records(trace, err) < 0)
			return format_salvage(options, err) < 0 ? -1 : add_all(trace, err);
		if (add_all(trace, err) < 0 || input_peek(trace->in, 1, &rest, err) < 0)
			return -1;
	} while (rest.len);
	return 0;
}

static int read_minix(struct input *in, const struct decode_options *options, struct sink *sink,
		      struct error *err)
{
	struct trace trace = { .in = in };

	collector_init(&trace.collector, in->path, options);
	trace.event = collector_clock(&trace.collector, options->rate);

	int rc = read_traces(&trace, err) < 0 ? -1 : collector_emit(&trace.collector, sink, err);

	forget_records(&trace);
	collector_free(&trace.collector);
	return rc;
}

const struct format format_minix = {
	.name = "minix",
	.probe = probe_minix,
	.read = read_minix,
	.knows = KNOWS_COMM,
};
