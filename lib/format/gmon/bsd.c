/*
 * BSD gmon files: a header, bins, and untagged arcs to the end. 4.4BSD's header has a version and
 * a rate, and is also written by MinGW, Cygwin and firmware. The old one has no magic number.
 */
#include "format/gmon/bsd.h"

enum {
	VERSION = 0x00051879,
	SITE_SIZE = 4,
	/* Above this, the size's top byte could be a character of text. */
	OLD_MAX_SIZE = 0x09000000,
	OLD_MAX_BIN = 256, /* the most bytes of text that one bin covers */
};

struct bsd_layout {
	unsigned pointer;
	bool big_endian;
	unsigned old_size;
};

/* The fields that every header starts with. */
struct header {
	uint64_t low, high;
	uint32_t size; /* of header and bins */
};

static struct header take_header(struct cursor *cur, unsigned pointer)
{
	struct header header;

	header.low = cursor_uint(cur, pointer);
	header.high = cursor_uint(cur, pointer);
	header.size = cursor_u32(cur);
	return header;
}

bool bsd_at_header(const struct cursor *cur, unsigned pointer)
{
	struct cursor ahead = *cur;

	take_header(&ahead, pointer);
	return cursor_u32(&ahead) == VERSION;
}

/* FreeBSD gives a bin's bits in a word that other systems leave uninitialised. */
static unsigned bin_size(int32_t type, uint32_t rate, uint64_t bin_bytes, uint64_t range)
{
	int64_t bits = type < 0 ? -(int64_t)type : type;
	bool from_libc = type > 0 && rate && bin_bytes == range / 2;

	if ((bits != 8 && bits != 32 && bits != 64) || bin_bytes % (uint64_t)(bits / 8) ||
	    from_libc)
		return 2;
	return (unsigned)bits / 8;
}

static int refuse_negative_bins(const struct cursor *cur, const struct bins *bins,
				struct error *err)
{
	for (uint64_t i = 0; i < bins->shape.bins; i++) {
		const uint8_t *count = bins->counts + i * bins->count_size;

		if (count[bins->big_endian ? 0 : bins->count_size - 1] & 0x80)
			return error_at(err, cur->path, (uint64_t)(count - cur->data),
					"a bin holds a negative count");
	}
	return 0;
}

int bsd_add_histogram(struct cursor *cur, unsigned old_size, const struct decode_options *options,
		      struct counters *counters, struct error *err)
{
	size_t start = cur->at, header_size = old_size ? old_size : 2 * counters->pointer + 24;
	struct cursor fields = cursor_part(cur, header_size);
	struct header header = take_header(&fields, counters->pointer);

	cursor_u32(&fields); /* the version; an old header ends before it, and reads as zeros */

	uint32_t rate = cursor_u32(&fields);
	int32_t type = (int32_t)cursor_u32(&fields);

	if (cursor_check(cur, start, "the header", err) < 0)
		return -1;
	if (header.size < header_size)
		return error_at(err, cur->path, start, "the header gives a size of only %u",
				header.size);

	uint64_t bytes = header.size - header_size, range = header.high - header.low;
	struct bins bins = {
		.shape = { .low = header.low,
			   .high = header.high,
			   .unit = gmon_unit(STR("seconds"), rate, options) },
		.count_size = options->bin_bytes ? options->bin_bytes
						 : bin_size(type, rate, bytes, range),
	};

	if (bytes % bins.count_size)
		return error_at(err, cur->path, start, "%u-byte bins do not fill the declared size",
				bins.count_size);
	if (!bytes)
		return 0;
	bins.shape.bins = bytes / bins.count_size;
	/* pmcstat -g leaves the range unrounded, with bins of exactly 4 or 32 bytes. */
	for (uint64_t width = 4; width <= 32 && !rate && !old_size; width *= 8) {
		if (bins.shape.bins == range / width)
			bins.shape.high = header.low + bins.shape.bins * width;
	}
	if (gmon_add_bins(cur, start, bins, counters, err) < 0)
		return -1;
	if (type == -8 * (int32_t)bins.count_size && !options->bin_bytes &&
	    refuse_negative_bins(cur, vec_last(&counters->histograms), err) < 0) {
		counters->histograms.n--;
		return -1;
	}
	return 0;
}

/* 64-bit MinGW writes a 32-bit count and 4 bytes of its stack, the same ones for every arc. */
static bool has_dirty_padding(const struct counters *counters)
{
	if (!counters->arcs.n || !counters->histograms.n || counters->big_endian)
		return false;
	vec_each(arc, &counters->arcs) {
		if (arc->count >> 32 != counters->arcs.v->count >> 32)
			return false;
	}
	/* A single arc proves little, so then the text must also start where a PE image's does. */
	return counters->arcs.n > 1 || counters->histograms.v->shape.low % 0x10000 / 0x1000 == 1;
}

/* Whether the next "arc" is the header of another run, joined on by cat. */
static bool at_next_file(const struct cursor *cur, const struct counters *counters)
{
	struct cursor ahead = *cur;
	struct header next = take_header(&ahead, counters->pointer);

	return cursor_u32(&ahead) == VERSION && next.low < next.high &&
	       next.size > 2 * counters->pointer + 24 && next.size <= cursor_left(cur) &&
	       next.size >= (next.high - next.low) / OLD_MAX_BIN;
}

static int parse_as(struct bsd_layout layout, struct cursor *cur,
		    const struct decode_options *options, struct counters *counters,
		    struct error *err)
{
	cur->big_endian = counters->big_endian = layout.big_endian;
	counters->pointer = layout.pointer;
	counters->site_size = SITE_SIZE;

	int rc = bsd_add_histogram(cur, layout.old_size, options, counters, err);

	while (!rc && cursor_left(cur) && !at_next_file(cur, counters))
		rc = gmon_add_arc(cur, layout.pointer, 0, counters, err);
	if (options->arc_bytes ? options->arc_bytes == 4 : has_dirty_padding(counters)) {
		vec_each(arc, &counters->arcs)
			arc->count &= UINT32_MAX;
	}
	gmon_mark_origin(counters, ORIGIN_BSD);
	return rc;
}

static bool find_layout(struct cursor cur, unsigned pointer, struct bsd_layout *layout)
{
	for (unsigned i = 0; i < 4; i++) {
		*layout = (struct bsd_layout){ i < 2 ? 4 : 8, i % 2, 0 };
		cur.big_endian = layout->big_endian;
		if ((!pointer || pointer == layout->pointer) &&
		    bsd_at_header(&cur, layout->pointer))
			return true;
	}
	return false;
}

/* How well an old header fits: 0 for not at all. */
static unsigned old_fit(struct cursor cur, struct bsd_layout layout)
{
	size_t file_size = cursor_left(&cur);

	cur.big_endian = layout.big_endian;

	struct header header = take_header(&cur, layout.pointer);
	uint64_t bytes = header.size - (uint64_t)layout.old_size, range = header.high - header.low;

	if (cur.overrun || header.low >= header.high || header.size <= layout.old_size ||
	    header.size >= OLD_MAX_SIZE || bytes % 2 || bytes / 2 > range ||
	    range / OLD_MAX_BIN > bytes / 2)
		return 0;

	bool arcs_fit =
		header.size <= file_size && (file_size - header.size) % (3UL * layout.pointer) == 0;

	return (range % (bytes / 2) ? 1U : 2U) + (arcs_fit ? 2U : 0U);
}

static bool find_old_layout(struct cursor cur, unsigned pointer, struct bsd_layout *layout)
{
	/* With 64-bit pointers, C pads the header to 24 bytes; some writers pack it. */
	static const struct bsd_layout layouts[] = {
		{ 4, false, 12 }, { 4, true, 12 },  { 8, false, 24 },
		{ 8, true, 24 },  { 8, false, 20 }, { 8, true, 20 },
	};
	unsigned best = 0;

	for (size_t i = 0; i < ARRAY_SIZE(layouts); i++) {
		unsigned fit =
			pointer && pointer != layouts[i].pointer ? 0 : old_fit(cur, layouts[i]);

		if (fit > best) {
			best = fit;
			*layout = layouts[i];
		}
	}
	return best;
}

static int parse_bsd(struct cursor *cur, const struct decode_options *options,
		     struct counters *counters, struct error *err)
{
	struct bsd_layout layout;

	if (!find_layout(*cur, options->pointer, &layout))
		return error_at(err, cur->path, cur->at, "no 4.4BSD gmon header");
	return parse_as(layout, cur, options, counters, err);
}

static int parse_old_bsd(struct cursor *cur, const struct decode_options *options,
			 struct counters *counters, struct error *err)
{
	struct bsd_layout layout;

	if (!find_old_layout(*cur, options->pointer, &layout))
		return error_at(err, cur->path, cur->at, "no old BSD gmon header");

	int rc = parse_as(layout, cur, options, counters, err);
	size_t strays = 0;

	/* With no magic number to go by, most arcs must have an end in the range. */
	vec_each(arc, &counters->arcs) {
		const struct histogram *shape = &counters->histograms.v->shape;

		strays += (arc->from < shape->low || arc->from > shape->high) &&
			  (arc->self < shape->low || arc->self > shape->high);
	}
	if (2 * strays <= counters->arcs.n)
		return rc;
	counters->histograms.n = counters->arcs.n = 0;
	return error_at(
		err, cur->path, 0,
		"not a sample file: it starts like old BSD gmon, but its arcs lie outside its range");
}

static bool probe_bsd(struct str head)
{
	struct bsd_layout layout;

	return find_layout(cursor_over("", head, false), 0, &layout);
}

static bool probe_old_bsd(struct str head)
{
	struct bsd_layout layout;

	return find_old_layout(cursor_over("", head, false), 0, &layout);
}

static int read_bsd(struct input *in, const struct decode_options *options, struct sink *sink,
		    struct error *err)
{
	return gmon_read(in, parse_bsd, options, sink, err);
}

static int read_old_bsd(struct input *in, const struct decode_options *options, struct sink *sink,
			struct error *err)
{
	return gmon_read(in, parse_old_bsd, options, sink, err);
}

const struct format format_bsd = { .name = "bsd", .probe = probe_bsd, .read = read_bsd };
const struct format format_old_bsd = { .name = "old-bsd",
				       .probe = probe_old_bsd,
				       .read = read_old_bsd };
