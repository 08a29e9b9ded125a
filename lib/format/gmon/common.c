#include "format/gmon/common.h"

#include <inttypes.h>

#include "format/gmon/doubts.h"

/* How much of a file is held at once, unless a run is larger. */
#define WINDOW_SIZE ((size_t)8 << 20)

struct gmon_reader {
	struct input *in;
	gmon_parser *parse;
	const struct decode_options *options;
	VEC(struct counters) runs; /* of the current window */
};

/*
 * Parse the runs in @window, and set *@used to their size. A run's end is known only by the header
 * of the next. So before the end of the file, a run is left for a later window unless it parsed
 * and at least as many bytes follow it.
 */
static int parse_window(struct gmon_reader *reader, struct str window, size_t *used,
			struct error *err)
{
	const struct input *in = reader->in;
	char *place = in->offset ? mem_printf("%s, after its first %" PRIu64 " bytes", in->path,
					      in->offset)
				 : nullptr;
	struct cursor cur = cursor_over(place ? place : in->path, window, false);
	int rc = 0;

	for (*used = 0; !rc && cursor_left(&cur); *used = cur.at) {
		struct counters run = {};

		rc = reader->parse(&cur, reader->options, &run, err);
		if (!in->at_end && (rc < 0 || cursor_left(&cur) < cur.at - *used)) {
			counters_free(&run);
			rc = 0;
			break;
		}
		vec_add(&reader->runs, run);
	}
	free(place);
	return rc;
}

/* After damage: whether --salvage has anything to keep, or other files to go on with. */
static bool can_salvage(const struct gmon_reader *reader)
{
	const struct counters *first = reader->runs.v;

	return (reader->options->salvage && reader->options->one_of_many) || reader->in->offset ||
	       reader->runs.n > 1 || first->histograms.n || counters_have_arcs(first) ||
	       first->blocks.n;
}

static int deliver(struct counters *run, struct gmon_doubts *doubts, struct sink *sink,
		   struct error *err)
{
	vec_each(bins, &run->histograms)
		bins_find_used(bins);
	if (doubts)
		gmon_doubts_add(doubts, run);
	return counters_emit(run, sink, err);
}

int gmon_read(struct input *in, gmon_parser *parse, const struct decode_options *options,
	      struct sink *sink, struct error *err)
{
	struct gmon_reader reader = { .in = in, .parse = parse, .options = options };
	/* A file of a few windows is likely to be one run, so it is read at once. */
	bool is_one_run = input_is_plain_file(in) && (size_t)in->opened.st_size < 4 * WINDOW_SIZE;
	size_t wanted = is_one_run ? 4 * WINDOW_SIZE : WINDOW_SIZE, used;
	struct str window;
	int rc;

	while (!(rc = input_peek(in, wanted, &window, err))) {
		rc = parse_window(&reader, window, &used, err);
		if (rc && can_salvage(&reader))
			rc = format_salvage(options, err);
		vec_each(run, &reader.runs) {
			if (!rc)
				rc = deliver(run, options->gmon_doubts, sink, err);
			counters_free(run);
		}
		reader.runs.n = 0;
		if (rc || in->at_end)
			break;
		input_consume(in, used);
		wanted = MAX(wanted, 2 * (window.len - used));
	}
	vec_free(&reader.runs);
	return rc;
}

struct unit gmon_unit(struct str dimension, uint64_t rate, const struct decode_options *options)
{
	if (options->rate)
		rate = options->rate;
	return rate ? (struct unit){ .name = dimension, .mul = 1, .div = rate } : UNIT("samples");
}

int gmon_add_bins(struct cursor *cur, size_t start, struct bins bins, struct counters *counters,
		  struct error *err)
{
	size_t room = cursor_left(cur) / bins.count_size;

	if (bins.shape.low >= bins.shape.high || !bins.shape.bins)
		return error_at(err, cur->path, start,
				"a histogram of %" PRIu64 " bins from 0x%" PRIx64 " to 0x%" PRIx64
				" covers nothing",
				bins.shape.bins, bins.shape.low, bins.shape.high);
	if (bins.shape.bins > room)
		return error_at(err, cur->path, cur->at, "%" PRIu64 " bins declared, room for %zu",
				bins.shape.bins, room);
	bins.counts = cursor_take(cur, bins.shape.bins * bins.count_size);
	bins.big_endian = cur->big_endian;
	vec_add(&counters->histograms, bins);
	return 0;
}

void gmon_mark_origin(struct counters *counters, enum histogram_origin origin)
{
	if (!counters->histograms.n)
		return;

	const struct histogram *first = &counters->histograms.v->shape;

	vec_each(bins, &counters->histograms) {
		if (bins->shape.low != first->low || bins->shape.high != first->high ||
		    bins->shape.bins != first->bins)
			return;
	}

	/*
	 * A C library's histogram spans the whole text, in bins of about 4 bytes. A debugger may
	 * use that layout for part of a program, too. But a debugger records no arcs, and its range
	 * does not start at the link or load address of a 64-bit process.
	 */
	bool libc_layout = first->scale || first->high - first->low == 4 * first->bins;
	bool hosted = first->low >> 32 || (counters->pointer == 8 && first->unit.div == 100 &&
					   first->low % 0x10000 == 0);

	vec_each(bins, &counters->histograms) {
		bins->shape.origin = origin;
		bins->shape.whole_text = libc_layout && (counters_have_arcs(counters) || hosted);
	}
}
