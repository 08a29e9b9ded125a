/* The container of perf.data: its header, its sequence of records, compression and features. */
#include <inttypes.h>
#include <zstd.h>

#include "base/limits.h"
#include "format/perf/perf.h"

enum {
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	RECORD_HEADER_SIZE = 8,
	SECTION_SIZE = 16,
	/* More than the largest record. */
	WINDOW = 128 << 10,
	/* Past LIMIT_INFLATED, how many times its size the compressed data may grow to. */
	INFLATION_MAX = 1000,
};

/* The records that perf adds to the kernel's. */
enum {
	TYPE_ATTR = 64,
	TYPE_TRACING_DATA = 66,
	TYPE_BUILD_ID = 67,
	TYPE_AUXTRACE = 71,
	TYPE_EVENT_UPDATE = 78,
	TYPE_FEATURE = 80,
	TYPE_COMPRESSED = 81,
	TYPE_COMPRESSED2 = 83,
	UPDATE_NAME = 2,
};

enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_DIRECTORY = 24,
};

struct section {
	uint64_t offset, size;
};

struct perf_record {
	uint32_t type;
	unsigned misc;
	struct cursor body;
};

struct reader {
	struct perf perf;
	struct input *in;
	bool big_endian;
	uint64_t features; /* the first 64, which are all there are */
	uint64_t data_end; /* UINT64_MAX if the records run to the end of the file */
	uint64_t place;	   /* of the record being read, for messages */

	ZSTD_DStream *zstd;
	VEC(char) inflated; /* the start of a record that the next payload completes */
	uint64_t inflated_total;
};

static bool probe_perf(struct str head)
{
	return str_starts(head, STR("PERFILE2")) || str_starts(head, STR("2ELIFREP"));
}

static int fail(const struct reader *reader, const char *cause, struct error *err)
{
	return error_at(err, reader->in->path, reader->place, "%s", cause);
}

static struct section take_section(struct cursor *cur)
{
	uint64_t offset = cursor_u64(cur);

	return (struct section){ offset, cursor_u64(cur) };
}

/* A cursor over @section, which must not have been consumed. It lasts until the next read. */
static int view(struct reader *reader, struct section section, const char *what, struct cursor *cur,
		struct error *err)
{
	struct input *in = reader->in;
	uint64_t skip = section.offset - in->offset;
	struct str bytes;

	if (input_peek(in, (size_t)MIN((u128)skip + section.size, SIZE_MAX), &bytes, err) < 0)
		return -1;

	struct cursor all = cursor_over(in->path, bytes, reader->big_endian);

	cursor_take(&all, skip);
	*cur = cursor_part(&all, section.size);
	return cursor_check(cur, section.offset, what, err);
}

static int skip(struct reader *reader, uint64_t size, struct error *err)
{
	for (struct str bytes; size; size -= bytes.len) {
		if (input_peek(reader->in, 1, &bytes, err) < 0)
			return -1;
		if (!bytes.len)
			return fail(reader, "the file is cut short", err);
		bytes.len = MIN(bytes.len, size);
		input_consume(reader->in, bytes.len);
	}
	return 0;
}

/* 1 if a whole record starts @cur, which steps over it. 0 if not, and -1 if none can. */
static inline int take_record(struct cursor *cur, struct perf_record *record)
{
	if (cursor_left(cur) < RECORD_HEADER_SIZE)
		return 0;

	const uint8_t *header = cur->data + cur->at;
	size_t size = load_uint(header + 6, 2, cur->big_endian);

	record->type = (uint32_t)load_uint(header, 4, cur->big_endian);
	record->misc = (unsigned)load_uint(header + 4, 2, cur->big_endian);
	if (size < RECORD_HEADER_SIZE || record->type > UINT8_MAX)
		return -1;
	if (size > cursor_left(cur))
		return 0;
	record->body = cursor_part(cur, size);
	record->body.at += RECORD_HEADER_SIZE;
	return 1;
}

static void read_feature(struct perf *perf, uint64_t feature, struct cursor *cur)
{
	struct perf_record entry;

	if (feature == FEATURE_EVENT_NAMES)
		perf_read_event_names(perf, cur);
	while (feature == FEATURE_BUILD_ID && take_record(cur, &entry) > 0)
		perf_read_build_id(perf, entry.misc, &entry.body);
}

static int read_record(struct reader *reader, struct perf_record *record, struct error *err)
{
	struct perf *perf = &reader->perf;
	struct cursor *cur = &record->body;
	const char *cause = NULL;

	if (record->type < TYPE_ATTR) {
		cause = perf_kernel_record(perf, record->type, record->misc, cur);
	} else if (record->type == TYPE_ATTR) {
		struct cursor ids = *cur, size = *cur;

		cursor_u32(&size);
		cursor_take(&ids, cursor_u32(&size));
		perf_add_event(perf, cur, ids);
	} else if (record->type == TYPE_BUILD_ID) {
		perf_read_build_id(perf, record->misc, cur);
	} else if (record->type == TYPE_FEATURE) {
		read_feature(perf, cursor_u64(cur), cur);
	} else if (record->type == TYPE_EVENT_UPDATE && cursor_u64(cur) == UPDATE_NAME) {
		uint32_t event = perf_event_by_id(perf, cursor_u64(cur));

		perf_name_event(perf, event, cursor_text(cur, cursor_left(cur)));
	}
	if (cur->overrun)
		cause = "a record is too short for its fields";
	return cause ? fail(reader, cause, err) : 0;
}

static int read_inflated(struct reader *reader, struct error *err)
{
	struct str bytes = { reader->inflated.v, reader->inflated.n };
	struct cursor cur = cursor_over(reader->in->path, bytes, reader->big_endian);
	struct perf_record record;
	int found;

	while ((found = take_record(&cur, &record)) > 0) {
		if (read_record(reader, &record, err) < 0)
			return -1;
	}
	reader->inflated.n = cursor_left(&cur);
	memmove(reader->inflated.v, bytes.p + cur.at, reader->inflated.n);
	return found ? fail(reader, "the compressed data holds something other than records", err)
		     : 0;
}

/* The payloads of all compressed records are one zstd stream. */
static int read_compressed(struct reader *reader, struct perf_record *record, struct error *err)
{
	struct cursor *cur = &record->body;
	uint64_t size = record->type == TYPE_COMPRESSED2 ? cursor_u64(cur) : cursor_left(cur);
	ZSTD_inBuffer from = { cursor_take(cur, size), size, 0 };

	if (!from.src)
		return fail(reader, "a compressed record is too short for its data", err);
	if (!reader->zstd)
		reader->zstd = ZSTD_createDStream();
	if (!reader->zstd)
		out_of_memory();
	vec_reserve(&reader->inflated, WINDOW);
	for (bool full = false; full || from.pos < from.size;) {
		ZSTD_outBuffer to = { reader->inflated.v, WINDOW, reader->inflated.n };
		size_t status = ZSTD_decompressStream(reader->zstd, &to, &from);

		if (ZSTD_isError(status))
			return error_at(err, reader->in->path, reader->place,
					"damaged zstd data: %s", ZSTD_getErrorName(status));
		reader->inflated_total += to.pos - reader->inflated.n;
		if (reader->inflated_total > MAX(LIMIT_INFLATED, INFLATION_MAX * reader->place))
			return fail(reader, "the records inflate to more than the limit", err);
		reader->inflated.n = to.pos;
		full = to.pos == to.size;
		if (read_inflated(reader, err) < 0)
			return -1;
	}
	return 0;
}

/* Take the whole records in @bytes, which are next in the input. Returns 1 if there were any. */
static int read_batch(struct reader *reader, struct str bytes, struct error *err)
{
	struct cursor cur = cursor_over(reader->in->path, bytes, reader->big_endian);
	struct perf_record record;
	uint64_t payload = 0; /* what follows a record without counting in its size */

	for (size_t at = 0; !payload && take_record(&cur, &record) > 0; at = cur.at) {
		int rc = 0;

		reader->place = reader->in->offset + at;
		if (record.type == TYPE_COMPRESSED || record.type == TYPE_COMPRESSED2)
			rc = read_compressed(reader, &record, err);
		else if (record.type == TYPE_AUXTRACE || record.type == TYPE_TRACING_DATA)
			payload = cursor_uint(&record.body, record.type == TYPE_AUXTRACE ? 8 : 4);
		else
			rc = read_record(reader, &record, err);
		if (rc < 0)
			return -1;
	}
	input_consume(reader->in, cur.at);
	return skip(reader, payload, err) < 0 ? -1 : cur.at > 0;
}

/* `perf record -o - 2>&1` leaves perf's closing messages after the records. */
static bool is_perf_message(struct str bytes)
{
	return !memchr(bytes.p, '\0', bytes.len) &&
	       memmem(bytes.p, bytes.len, "[ perf record:", 14);
}

static int read_records(struct reader *reader, struct error *err)
{
	struct input *in = reader->in;
	bool open_ended = reader->data_end == UINT64_MAX;

	while (in->offset < reader->data_end) {
		struct str bytes;

		if (input_peek(in, WINDOW / 2, &bytes, err) < 0)
			return -1;
		bytes.len = MIN(bytes.len, reader->data_end - in->offset);

		int rc = read_batch(reader, bytes, err);

		if (rc < 0)
			return -1;
		if (rc)
			continue;
		if (open_ended && (!bytes.len || (in->at_end && is_perf_message(bytes))))
			break;
		reader->place = in->offset;
		return fail(reader,
			    in->at_end && in->offset + bytes.len < reader->data_end
				    ? "a record is damaged or cut short"
				    : "a record is damaged",
			    err);
	}
	return reader->inflated.n ? fail(reader, "the last compressed record is cut short", err)
				  : 0;
}

/* The table of features follows the records, with a section for each bit in the header. */
static int read_features(struct reader *reader, struct error *err)
{
	struct section slot = { reader->data_end, SECTION_SIZE };

	for (unsigned feature = 0; feature <= FEATURE_EVENT_NAMES; feature++) {
		struct cursor cur;

		if (!(reader->features >> feature & 1))
			continue;
		if (view(reader, slot, "the table of features", &cur, err) < 0)
			return -1;
		slot.offset += SECTION_SIZE;

		struct section section = take_section(&cur);

		if (view(reader, section, "a feature", &cur, err) < 0)
			return -1;
		read_feature(&reader->perf, feature, &cur);
		if (cursor_check(&cur, section.offset, "a feature", err) < 0)
			return -1;
	}
	return 0;
}

static int read_attrs(struct reader *reader, struct section attrs, uint64_t each, struct error *err)
{
	uint64_t id_bytes = 0;

	if (each <= SECTION_SIZE)
		return fail(reader, "the size of an event's description is too small", err);
	for (uint64_t i = 0; i < attrs.size / each; i++) {
		struct section entry = { attrs.offset + i * each, each };
		struct cursor attr, ids;

		if (view(reader, entry, "an event", &attr, err) < 0)
			return -1;
		attr.at = attr.end - SECTION_SIZE;

		struct section id_section = take_section(&attr);

		if (view(reader, id_section, "an event's list of ids", &ids, err) < 0 ||
		    view(reader, entry, "an event", &attr, err) < 0)
			return -1;
		id_bytes += id_section.size;
		if (id_bytes > reader->in->buffer.n)
			return fail(reader, "the events' lists of ids overlap", err);
		perf_add_event(&reader->perf, &attr, ids);
		if (cursor_check(&attr, entry.offset, "an event", err) < 0)
			return -1;
	}
	return 0;
}

/* Leaves the input at the first record. */
static int read_header(struct reader *reader, struct error *err)
{
	struct cursor cur;

	if (view(reader, (struct section){ 0, PIPE_HEADER_SIZE }, "the header", &cur, err) < 0)
		return -1;
	cur.big_endian = reader->big_endian = *cursor_take(&cur, 8) == '2';
	if (cursor_u64(&cur) == PIPE_HEADER_SIZE)
		return skip(reader, PIPE_HEADER_SIZE, err);
	if (view(reader, (struct section){ 0, FILE_HEADER_SIZE }, "the header", &cur, err) < 0)
		return -1;
	cursor_take(&cur, PIPE_HEADER_SIZE);

	uint64_t attr_size = cursor_u64(&cur);
	struct section attrs = take_section(&cur), data = take_section(&cur);

	take_section(&cur);
	reader->features = cursor_u64(&cur);
	if (reader->features >> FEATURE_DIRECTORY & 1)
		return fail(reader,
			    "this recording of 'perf record --threads' is in several files; "
			    "pipe 'perf script' into prof-decode",
			    err);
	if (data.size)
		reader->data_end = (uint64_t)MIN((u128)data.offset + data.size, UINT64_MAX - 1);
	else
		error_warn(err, "%s: perf did not finish this recording, so it has no build ids",
			   reader->in->path);
	return read_attrs(reader, attrs, attr_size, err) < 0 ? -1 : skip(reader, data.offset, err);
}

static void warn_of_gaps(const struct perf *perf, const char *path, const struct error *err)
{
	/* Recent versions of perf report one loss in both ways. */
	uint64_t lost = MAX(perf->lost_records, perf->lost_samples);

	if (lost)
		error_warn(err, "%s: perf lost %" PRIu64 " samples while it recorded", path, lost);
	if (perf->unwinding_missed)
		error_warn(err,
			   "%s: its stacks need unwinding, so these are leaf samples; for stacks, "
			   "run 'perf script | prof-decode' or record with '--call-graph fp'",
			   path);
}

static int read_all(struct reader *reader, struct sink *sink, struct error *err)
{
	struct perf *perf = &reader->perf;

	if (read_header(reader, err) < 0)
		return -1;
	timeline_change(&perf->timeline,
			(struct change){ .kind = CHANGE_NAME, .name = STR("swapper") });
	if ((read_records(reader, err) < 0 ||
	     (reader->data_end != UINT64_MAX && read_features(reader, err) < 0)) &&
	    format_salvage(perf->collector.options, err) < 0)
		return -1;
	warn_of_gaps(perf, reader->in->path, err);
	perf_finish_events(perf);
	return timeline_emit(&perf->timeline, sink, err);
}

static int read_perf(struct input *in, const struct decode_options *options, struct sink *sink,
		     struct error *err)
{
	struct reader reader = { .in = in, .data_end = UINT64_MAX };
	struct perf *perf = &reader.perf;

	collector_init(&perf->collector, in->path, options);
	perf->timeline.collector = &perf->collector;

	int rc = read_all(&reader, sink, err);

	ZSTD_freeDStream(reader.zstd);
	vec_free(&reader.inflated);
	vec_free(&perf->events);
	pairs_free(&perf->ids);
	vec_free(&perf->id_events);
	pairs_free(&perf->counters);
	vec_free(&perf->counter_values);
	timeline_free(&perf->timeline);
	collector_free(&perf->collector);
	return rc;
}

const struct format format_perf = {
	.name = "perf",
	.probe = probe_perf,
	.read = read_perf,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_UNIT,
};
