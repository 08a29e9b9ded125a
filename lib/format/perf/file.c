/* A recording as a whole: its header, its records a round at a time, and its features. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "format/perf/source.h"
#include "stream/unwinder.h"

enum {
	PIPE_HEADER_SIZE = 16,
	FILE_HEADER_SIZE = 104,
	SECTION_SIZE = 16,
	/* The mapped pages that have been read are given back in steps of this size. */
	RELEASE_STEP = 4 << 20,
};

/* A part of the file. */
struct file_section {
	uint64_t offset, size;
};

/* Where a round of records ended, and the greatest time up to there. */
struct round_end {
	uint64_t offset, time;
};

struct perf_reader {
	struct perf perf;
	struct perf_source source;
	uint64_t features; /* a bit for each of the first 64 that the file has */
	struct round_end last_round;
	uint64_t released; /* the pages before this offset have been given back */
};

static bool probe_perf(struct str head)
{
	return str_starts(head, STR("PERFILE2")) || str_starts(head, STR("2ELIFREP"));
}

/* Most of a sample's copy of the stack is never looked at, so mapping is quicker than reading. */
static bool map_file(struct perf_reader *reader, int fd, size_t size)
{
	void *bytes = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (bytes != MAP_FAILED)
		reader->source.mapped = reader->perf.mapped = (struct str){ bytes, size };
	return bytes != MAP_FAILED;
}

/* Copy the input to the file @fd in the directory @directory, and map that. */
static int map_copy(struct perf_reader *reader, int fd, const char *directory, struct error *err)
{
	struct input *in = reader->source.in;
	struct str bytes;
	int code = 0;

	do {
		if (input_peek(in, 1, &bytes, err) < 0)
			return -1;
		code = file_write(fd, bytes);
		input_consume(in, bytes.len);
	} while (bytes.len && !code);
	if (!code && !map_file(reader, fd, in->offset))
		code = errno;
	return code ? error_errno(err, directory, code) : 0;
}

/* The features follow the records. To have them first, a stream goes through a temporary file. */
static int spool(struct perf_reader *reader, struct error *err)
{
	const char *set = getenv("TMPDIR"), *directory = set && *set ? set : "/tmp";
	char *path = mem_printf("%s/prof-decode.XXXXXX", directory);
	int fd = mkostemp(path, O_CLOEXEC);
	int rc = fd < 0 ? error_errno(err, directory, errno) : 0;

	if (!rc) {
		unlink(path);
		rc = map_copy(reader, fd, directory, err);
		close(fd);
	}
	free(path);
	return rc ? error_prefix(err, "%s: cannot keep a copy", reader->perf.collector.path) : 0;
}

static struct file_section take_section(struct cursor *cur)
{
	uint64_t offset = cursor_u64(cur);

	return (struct file_section){ offset, cursor_u64(cur) };
}

/* A cursor over @section, which must not have been passed. It lasts until the next read. */
static int view(struct perf_reader *reader, struct file_section section, const char *what,
		struct cursor *cur, struct error *err)
{
	struct perf_source *source = &reader->source;
	uint64_t skip = section.offset - source->offset;
	size_t wanted = (size_t)MIN((u128)skip + section.size, SIZE_MAX);
	struct str bytes;

	if (perf_source_peek(source, wanted, &bytes, err) < 0)
		return -1;

	struct cursor all = cursor_over(source->in->path, bytes, reader->perf.big_endian);

	cursor_take(&all, skip);
	*cur = cursor_part(&all, section.size);
	return cursor_check(cur, section.offset, what, err);
}

/* A table follows the records, with a section for each feature that the header has a bit for. */
static int read_features(struct perf_reader *reader, struct error *err)
{
	struct file_section slot = { reader->source.end, SECTION_SIZE };

	reader->perf.has_features = true;
	for (unsigned feature = 0; feature <= FEATURE_CPU_CAPABILITIES; feature++) {
		struct cursor cur;

		if (!(reader->features >> feature & 1))
			continue;
		if (view(reader, slot, "the table of features", &cur, err) < 0)
			return -1;
		slot.offset += SECTION_SIZE;

		struct file_section section = take_section(&cur);

		if (view(reader, section, "a feature", &cur, err) < 0)
			return -1;
		perf_read_feature(&reader->perf, feature, &cur);
		if (cursor_check(&cur, section.offset, "a feature", err) < 0)
			return -1;
	}
	return 0;
}

/* Each entry is a perf_event_attr and then the section that has the event's ids. */
static int read_attrs(struct perf_reader *reader, struct file_section attrs, uint64_t each,
		      struct error *err)
{
	uint64_t id_bytes = 0, furthest = 0;

	if (each <= SECTION_SIZE)
		return perf_source_fail(&reader->source,
					"the size of an event's description is too small", err);
	for (uint64_t i = 0; i < attrs.size / each; i++) {
		struct file_section entry = { attrs.offset + i * each, each };
		struct cursor attr, ids;

		if (view(reader, entry, "an event", &attr, err) < 0)
			return -1;
		attr.at = attr.end - SECTION_SIZE;

		struct file_section id_section = take_section(&attr);

		entry.size -= SECTION_SIZE;
		if (view(reader, id_section, "an event's list of ids", &ids, err) < 0 ||
		    view(reader, entry, "an event", &attr, err) < 0)
			return -1;
		id_bytes += id_section.size;
		furthest = MAX(furthest, id_section.offset + id_section.size);
		if (id_bytes > furthest)
			return perf_source_fail(&reader->source, "the events' lists of ids overlap",
						err);
		perf_add_event(&reader->perf, &attr, ids);
		if (cursor_check(&attr, entry.offset, "an event", err) < 0)
			return -1;
	}
	return 0;
}

/*
 * The bits of the features are an array of C longs, so a 32-bit big-endian machine has the halves
 * of this word the other way round. Nearly all features are among the first 32, which shows that.
 */
static uint64_t take_feature_bits(struct cursor *cur)
{
	uint64_t bits = cursor_u64(cur);

	return cur->big_endian && bits >> 32 > (uint32_t)bits ? bits >> 32 | bits << 32 : bits;
}

/* Leaves the source at the first record. */
static int read_header(struct perf_reader *reader, struct error *err)
{
	struct perf *perf = &reader->perf;
	struct perf_source *source = &reader->source;
	struct cursor cur;

	if (view(reader, (struct file_section){ 0, PIPE_HEADER_SIZE }, "the header", &cur, err) < 0)
		return -1;
	cur.big_endian = perf->big_endian = *cursor_take(&cur, 8) == '2';
	if (cursor_u64(&cur) == PIPE_HEADER_SIZE) {
		perf->has_features = true;
		return perf_source_skip(source, PIPE_HEADER_SIZE, err);
	}
	if (view(reader, (struct file_section){ 0, FILE_HEADER_SIZE }, "the header", &cur, err) < 0)
		return -1;
	cursor_take(&cur, PIPE_HEADER_SIZE);

	uint64_t attr_size = cursor_u64(&cur);
	struct file_section attrs = take_section(&cur), data = take_section(&cur);

	take_section(&cur);
	reader->features = take_feature_bits(&cur);
	perf->has_features = perf->is_unfinished = !data.size;
	if (data.size)
		source->end = (uint64_t)MIN((u128)data.offset + data.size, UINT64_MAX - 1);
	else
		error_warn(err, "%s: perf did not finish this recording, so it has no build ids",
			   source->in->path);
	if (read_attrs(reader, attrs, attr_size, err) < 0)
		return -1;
	if (!source->mapped.len && !perf->has_features && perf_needs_features(perf) &&
	    spool(reader, err) < 0)
		return -1;
	return perf_source_skip(source, data.offset, err);
}

static void release_pages(struct perf_reader *reader, uint64_t end)
{
	end -= end % RELEASE_STEP;
	if (reader->perf.mapped.len && end > reader->released) {
		madvise((char *)reader->perf.mapped.p + reader->released, end - reader->released,
			MADV_DONTNEED);
		reader->released = end;
	}
}

/*
 * In each round perf empties the buffer of every processor once. When a round ends, therefore, all
 * the records have come that are as early as any of the round before, and those can be handled.
 */
static int take_record(struct perf_source *source, const struct perf_record *record,
		       struct error *err)
{
	struct perf_reader *reader = container_of(source, struct perf_reader, source);
	struct round_end before = reader->last_round;

	if (record->type != RECORD_FINISHED_ROUND) {
		perf_enqueue(&reader->perf, record, source->in->path, source->place);
		return 0;
	}
	if (reader->features >> FEATURE_DIRECTORY & 1)
		return 0;
	reader->last_round = (struct round_end){ source->place, reader->perf.latest };

	int rc = perf_flush(&reader->perf, before.time, err);

	release_pages(reader, before.offset);
	return rc;
}

/* Under --salvage, a file whose features are damaged or missing still gives its records. */
static int read_records(struct perf_reader *reader, struct error *err)
{
	struct perf *perf = &reader->perf;
	struct perf_source *source = &reader->source;
	struct error in_features = *err;
	int features = 0, rc;

	if (source->mapped.len && !perf->has_features)
		features = read_features(reader, &in_features);
	perf->is_unfinished |= features < 0;
	while ((rc = perf_source_read(source, err)) > 0) {
		/* Records without times need not wait for a round to end. */
		if (!perf->latest && perf_flush(perf, 0, err) < 0)
			return -1;
	}
	if (!rc && features) {
		*err = in_features;
		return -1;
	}
	return rc || perf->has_features ? rc : read_features(reader, err);
}

static int check_gaps(const struct perf *perf, struct error *err)
{
	const char *path = perf->collector.path;
	/* Recent versions of perf report one loss in both ways. */
	uint64_t lost = MAX(perf->lost_records, perf->lost_samples);

	if (perf->has_aux) {
		error_set(
			err,
			"%s: its hardware trace (AUX data) cannot be read here; make samples of it "
			"with 'perf inject --itrace=i100us --strip'",
			path);
		if (!perf->has_samples)
			return -1;
		error_warn(err, "%s", err->text);
	}
	if (lost)
		error_warn(err, "%s: perf lost %" PRIu64 " samples while it recorded", path, lost);
	return 0;
}

static int read_recording(struct perf_reader *reader, struct error *err)
{
	struct perf *perf = &reader->perf;
	const struct decode_options *options = perf->collector.options;
	const struct input *in = reader->source.in;

	if (read_header(reader, err) < 0)
		return -1;
	processes_set_name(&perf->chains.processes, 0, STR("swapper"));
	if (read_records(reader, err) < 0 && format_salvage(options, err) < 0)
		return -1;
	if (reader->features >> FEATURE_DIRECTORY & 1 && perf_read_threads(perf, in->path, err) < 0)
		return -1;
	if (perf_flush(perf, UINT64_MAX, err) < 0 && format_salvage(options, err) < 0)
		return -1;
	perf_match_deferred(perf, true);
	perf_declare_events(perf);
	for (uint32_t module = 0; module < perf->collector.modules.n; module++)
		perf_module_facts(perf, module);
	if (perf->mapped.len && file_check_unchanged(in->fd, &in->opened, in->path, err) < 0)
		return -1;
	return check_gaps(perf, err);
}

static void reader_free(struct perf_reader *reader)
{
	struct perf *perf = &reader->perf;

	perf_source_free(&reader->source);
	perf_free_queue(perf);
	perf_free_deferred(perf);
	if (perf->mapped.len)
		munmap((void *)perf->mapped.p, perf->mapped.len);
	vec_free(&perf->events);
	pairs_free(&perf->ids);
	vec_free(&perf->id_events);
	pairs_free(&perf->group_counters);
	vec_free(&perf->group_values);
	vec_free(&perf->chain.words);
	vec_free(&perf->unwinder_modules);
	chains_free(&perf->chains);
	collector_free(&perf->collector);
}

static int read_perf(struct input *in, const struct decode_options *options, struct sink *sink,
		     struct error *err)
{
	struct perf_reader reader = {
		.perf = { .chains.collector = &reader.perf.collector, .status = &in->opened },
		.source = { &reader.perf, in, .end = UINT64_MAX, .take = take_record },
	};
	struct unwinder *unwinder = options->unwinder;

	collector_init(&reader.perf.collector, in->path, options);
	/* Standard input can be a file that someone else has read the start of. */
	if (input_is_plain_file(in) && lseek(in->fd, 0, SEEK_CUR) == (off_t)in->buffer.n)
		map_file(&reader, in->fd, (size_t)in->opened.st_size);

	int rc = read_recording(&reader, err);

	/* Even after a failure, the unwinder must forget this recording's address spaces. */
	if (unwinder->finish(unwinder, in->path, "record with --call-graph dwarf,65528",
			     rc ? &(struct error){} : err) < 0)
		rc = -1;
	rc = rc ? rc : chains_emit(&reader.perf.chains, sink, err);
	reader_free(&reader);
	return rc;
}

const struct format format_perf = {
	.name = "perf",
	.probe = probe_perf,
	.read = read_perf,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_TIME | KNOWS_UNIT,
};
