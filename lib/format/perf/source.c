#include "format/perf/source.h"

#include <zstd.h>

#include "base/limits.h"

enum {
	RECORD_MAX = 64 << 10,
	/* How many bytes of records are read or decompressed at a time. */
	BATCH = 4 * RECORD_MAX,
	/* Past LIMIT_INFLATED, how many times its size the compressed data may grow to. */
	INFLATION_MAX = 1000,
	/* The kind of RECORD_EVENT_UPDATE that names an event. */
	UPDATE_NAME = 2,
};

void perf_source_free(struct perf_source *source)
{
	ZSTD_freeDStream(source->zstd);
	vec_free(&source->inflated);
}

int perf_source_fail(const struct perf_source *source, const char *cause, struct error *err)
{
	return error_at(err, source->in->path, source->place, "%s", cause);
}

int perf_source_peek(struct perf_source *source, size_t wanted, struct str *bytes,
		     struct error *err)
{
	if (!source->mapped.len)
		return input_peek(source->in, wanted, bytes, err);
	*bytes = str_from(source->mapped, source->offset);
	return 0;
}

int perf_source_skip(struct perf_source *source, uint64_t size, struct error *err)
{
	for (struct str bytes; size; size -= bytes.len) {
		if (perf_source_peek(source, 1, &bytes, err) < 0)
			return -1;
		if (!bytes.len)
			return perf_source_fail(source, "the file is cut short", err);
		bytes.len = MIN(bytes.len, size);
		source->offset += bytes.len;
		if (!source->mapped.len)
			input_consume(source->in, bytes.len);
	}
	return 0;
}

/* In a pipe, perf sends as records what a file has in its header and its features. */
static void read_metadata(struct perf *perf, struct perf_record *record)
{
	struct cursor *cur = &record->body;

	if (record->type == RECORD_ATTR) {
		struct cursor size = *cur;

		cursor_u32(&size);

		struct cursor attr = cursor_part(cur, cursor_u32(&size));

		perf_add_event(perf, &attr, *cur);
		cur->overrun |= attr.overrun;
	} else if (record->type == RECORD_BUILD_ID) {
		perf_read_build_id(perf, record);
	} else if (record->type == RECORD_FEATURE) {
		perf_read_feature(perf, cursor_u64(cur), cur);
	} else if (record->type == RECORD_EVENT_UPDATE && cursor_u64(cur) == UPDATE_NAME) {
		uint32_t event = perf_event_by_id(perf, cursor_u64(cur));

		perf_name_event(perf, event, cursor_text(cur, cursor_left(cur)));
	}
}

static int read_record(struct perf_source *source, struct perf_record *record, struct error *err)
{
	if (record->type < RECORD_ATTR && !source->perf->events.n)
		return perf_source_fail(source, "a record comes before any event is described",
					err);
	if (record->type < RECORD_ATTR || record->type == RECORD_FINISHED_ROUND)
		return source->take(source, record, err);
	read_metadata(source->perf, record);
	return record->body.overrun
		       ? perf_source_fail(source, "a record is too short for its fields", err)
		       : 0;
}

static int read_inflated(struct perf_source *source, struct error *err)
{
	struct str bytes = { source->inflated.v, source->inflated.n };
	struct cursor cur = cursor_over(source->in->path, bytes, source->perf->big_endian);
	struct perf_record record;
	int found;

	while ((found = perf_take_record(&cur, &record)) > 0) {
		if (read_record(source, &record, err) < 0)
			return -1;
	}
	source->inflated.n = cursor_left(&cur);
	memmove(source->inflated.v, bytes.p + cur.at, source->inflated.n);
	if (found < 0)
		return perf_source_fail(source, "the compressed data does not hold records", err);
	return 0;
}

/* The payloads of all the compressed records in a file are one zstd stream. */
static int read_compressed(struct perf_source *source, struct perf_record *record,
			   struct error *err)
{
	struct cursor *cur = &record->body;
	uint64_t size = record->type == RECORD_COMPRESSED2 ? cursor_u64(cur) : cursor_left(cur);
	ZSTD_inBuffer from = { cursor_take(cur, size), size, 0 };

	if (!from.src)
		return perf_source_fail(source, "a compressed record is too short for its data",
					err);
	if (!source->zstd)
		source->zstd = ZSTD_createDStream();
	if (!source->zstd)
		out_of_memory();
	vec_reserve(&source->inflated, BATCH);
	for (bool full = false; full || from.pos < from.size;) {
		ZSTD_outBuffer to = { source->inflated.v, BATCH, source->inflated.n };
		size_t status = ZSTD_decompressStream(source->zstd, &to, &from);

		if (ZSTD_isError(status))
			return error_at(err, source->in->path, source->place,
					"damaged zstd data: %s", ZSTD_getErrorName(status));
		source->inflated_total += to.pos - source->inflated.n;
		if (source->inflated_total > MAX(LIMIT_INFLATED, INFLATION_MAX * source->place))
			return perf_source_fail(source,
						"the records inflate to more than the limit", err);
		source->inflated.n = to.pos;
		full = to.pos == to.size;
		if (read_inflated(source, err) < 0)
			return -1;
	}
	return 0;
}

/* Take the whole records in @bytes, which are next in the file. Returns 1 if there were any. */
static int read_batch(struct perf_source *source, struct str bytes, struct error *err)
{
	struct cursor cur = cursor_over(source->in->path, bytes, source->perf->big_endian);
	struct perf_record record;
	uint64_t payload = 0; /* what follows a record without counting in its size */

	for (size_t at = 0; !payload && perf_take_record(&cur, &record) > 0; at = cur.at) {
		int rc = 0;

		source->place = source->offset + at;
		source->perf->has_aux |= record.type == RECORD_AUXTRACE;
		if (record.type == RECORD_COMPRESSED || record.type == RECORD_COMPRESSED2)
			rc = read_compressed(source, &record, err);
		else if (record.type == RECORD_AUXTRACE || record.type == RECORD_TRACING_DATA)
			payload = cursor_uint(&record.body, record.type == RECORD_AUXTRACE ? 8 : 4);
		else
			rc = read_record(source, &record, err);
		if (rc < 0)
			return -1;
	}
	if (perf_source_skip(source, cur.at, err) < 0 || perf_source_skip(source, payload, err) < 0)
		return -1;
	return cur.at > 0;
}

/* `perf record -o - 2>&1` leaves perf's closing messages after the records. */
static bool is_perf_message(struct str bytes)
{
	return !memchr(bytes.p, '\0', bytes.len) &&
	       memmem(bytes.p, bytes.len, "[ perf record:", 14);
}

int perf_source_read(struct perf_source *source, struct error *err)
{
	uint64_t expected = source->end - MIN(source->offset, source->end);
	struct str bytes;

	if (perf_source_peek(source, RECORD_MAX, &bytes, err) < 0)
		return -1;

	bool at_end = bytes.len < RECORD_MAX;

	bytes.len = MIN(MIN(bytes.len, BATCH), expected);

	int rc = read_batch(source, bytes, err);

	if (rc)
		return rc;
	if (!expected ||
	    (source->end == UINT64_MAX && at_end && (!bytes.len || is_perf_message(bytes))))
		return source->inflated.n
			       ? perf_source_fail(source, "the last compressed record is cut short",
						  err)
			       : 0;
	source->place = source->offset;
	return perf_source_fail(source,
				at_end && bytes.len < expected ? "a record is damaged or cut short"
							       : "a record is damaged",
				err);
}
