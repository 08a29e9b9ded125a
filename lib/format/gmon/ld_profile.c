/* What glibc's LD_PROFILE writes for one shared library: a histogram, then a table of arcs. */
#include "format/gmon/gnu.h"

enum {
	VERSION = 0x1ffff,
	UNIT_AT_32 = 40, /* where the unit's name starts if pointers have 32 bits */
	MIN_ARCS = 50,
	MAX_ARCS = 1 << 20,
};

static bool has_version(struct str head, bool big_endian)
{
	return head.len >= 8 && str_starts(head, GNU_MAGIC) &&
	       load_uint(head.p + 4, 4, big_endian) == VERSION;
}

static bool probe_ld_profile(struct str head)
{
	return has_version(head, false) || has_version(head, true);
}

static int add_arcs(struct cursor *cur, struct counters *counters, struct error *err)
{
	const struct histogram *shape = &counters->histograms.v->shape;
	size_t start = cur->at;
	uint32_t tag = cursor_u32(cur);
	uint64_t n = cursor_u32(cur);
	uint64_t slots = MAX(MIN((shape->high - shape->low) * 3 / 100, MAX_ARCS), MIN_ARCS);

	if (cursor_check(cur, start, "the header of the arcs", err) < 0)
		return -1;
	if (tag != GNU_TAG_ARC)
		return error_at(err, cur->path, start, "unknown record tag %u", tag);
	/* glibc goes on counting arcs after its table is full. */
	if (n > slots) {
		error_warn(err, "%s: the table of arcs filled up, so some calls are missing",
			   cur->path);
		n = MIN(slots, cursor_left(cur) / (2 * counters->pointer + 4));
	}
	for (; n; n--) {
		if (gmon_add_arc(cur, 4, 0, counters, err) < 0)
			return -1;

		struct raw_arc *arc = vec_last(&counters->arcs);

		/* 0 stands for a caller outside the library. */
		arc->from += arc->from ? shape->low : 0;
		arc->self += shape->low;
	}
	cur->at = cur->end;
	return 0;
}

static int parse_ld_profile(struct cursor *cur, const struct decode_options *options,
			    struct counters *counters, struct error *err)
{
	struct str bytes = { (const char *)cur->data, cur->end };
	bool narrow =
		bytes.len > UNIT_AT_32 && str_starts(str_from(bytes, UNIT_AT_32), STR("seconds"));

	if (!probe_ld_profile(bytes))
		return error_at(err, cur->path, 0, "not an LD_PROFILE file");
	cur->big_endian = counters->big_endian = has_version(bytes, true);
	counters->pointer = options->pointer ? options->pointer : narrow ? 4 : 8;
	cursor_take(cur, GNU_HEADER_SIZE + 4);
	if (gnu_add_histogram(cur, options, counters, err) < 0)
		return -1;
	counters->histograms.v->shape.origin = ORIGIN_LD_PROFILE;
	return add_arcs(cur, counters, err);
}

static int read_ld_profile(struct input *in, const struct decode_options *options,
			   struct sink *sink, struct error *err)
{
	struct str all;

	/* The file is one run, which takes all of it. */
	if (input_all(in, &all, err) < 0)
		return -1;
	return gmon_read(in, parse_ld_profile, options, sink, err);
}

const struct format format_ld_profile = {
	.name = "ld-profile",
	.probe = probe_ld_profile,
	.read = read_ld_profile,
};
