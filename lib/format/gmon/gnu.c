/*
 * GNU gmon.out: a 20-byte header, then tagged records. The file states neither its pointer width
 * nor, in version 0, its byte order, so each reading is tried until one fits to the last byte.
 */
#include "format/gmon/gnu.h"

#include "base/escape.h"

enum {
	FLASH_PREFIX = 16, /* before the file in a dump of an Espressif flash partition */
	OPENOCD_MAX_BINS = 131072,
};

/* One way to read the records. */
struct reading {
	unsigned pointer;
	bool big_endian;
	bool wide_block_count; /* glibc gives the number of blocks in a pointer's width */
};

uint32_t gnu_scale(const struct histogram *shape, unsigned pointer)
{
	uint64_t range = shape->high - shape->low;
	uint64_t bytes = (range / 2 + pointer - 1) / pointer * pointer;

	if (shape->low % 4 || shape->high % 4 || shape->bins != bytes / 2 || 2 * bytes == range)
		return 0;
	/* glibc works in single precision, and its rounding decides where the bins lie. */
	return bytes >= range ? 65536 : (uint32_t)((float)bytes / (float)range * 65536);
}

bool gnu_is_dimension(struct str text)
{
	for (size_t i = 0; i < text.len; i++) {
		if (text.p[i] < ' ' || text.p[i] > '~')
			return false;
	}
	return text.len <= GNU_DIMENSION_SIZE;
}

int gnu_add_histogram(struct cursor *cur, const struct decode_options *options,
		      struct counters *counters, struct error *err)
{
	struct bins bins = { .count_size = 2 };
	size_t start = cur->at;

	bins.shape.low = cursor_uint(cur, counters->pointer);
	bins.shape.high = cursor_uint(cur, counters->pointer);
	bins.shape.bins = cursor_u32(cur);

	uint32_t rate = cursor_u32(cur);
	struct str dimension = str_trim(cursor_text(cur, GNU_DIMENSION_SIZE));

	cursor_take(cur, 1);
	if (cursor_check(cur, start, "a histogram's header", err) < 0)
		return -1;
	if (!gnu_is_dimension(dimension) || bins.shape.low >= bins.shape.high) {
		cur->at = start;
		return error_at(err, cur->path, start, "a histogram's range or unit is damaged");
	}
	bins.shape.unit =
		gmon_unit(dimension.len ? unit_name(&counters->arena, dimension) : STR("seconds"),
			  rate, options);
	return gmon_add_bins(cur, start, bins, counters, err);
}

/* Version 0 has names and a line with each block, and its count first. */
static struct raw_block take_old_block(struct cursor *cur, unsigned pointer)
{
	struct raw_block block;

	block.count = cursor_uint(cur, pointer);
	block.address = cursor_uint(cur, pointer);
	cursor_string(cur);
	cursor_string(cur);
	cursor_u32(cur);
	return block;
}

/* If the @n blocks at @cur are libprof-bb's note (see gnu.h), take them and return true. */
static bool take_module_note(struct cursor *cur, uint64_t n, struct counters *counters)
{
	size_t pointer = counters->pointer;
	struct cursor ahead = *cur;

	if (!n || n > cursor_left(cur) / (2 * pointer) ||
	    sign_extend(cursor_uint(&ahead, pointer), 8 * counters->pointer) != -1 ||
	    cursor_uint(&ahead, pointer))
		return false;

	char *text = arena_alloc(&counters->arena, n * pointer);
	struct str strings = { text, (n - 1) * pointer };

	for (size_t at = 0; at < strings.len; at += pointer) {
		memcpy(text + at, ahead.data + ahead.at, pointer);
		ahead.at += pointer;
		if (cursor_uint(&ahead, pointer))
			return false;
	}
	counters->build_id = escape(&counters->arena, str_cut(&strings, '\0'));
	counters->block_module = escape(&counters->arena, str_without_dot(str_cut(&strings, '\0')));
	*cur = ahead;
	return true;
}

static int add_blocks(struct cursor *cur, uint32_t version, struct reading reading,
		      struct counters *counters, struct error *err)
{
	size_t start = cur->at, before = counters->blocks.n;
	uint64_t n = cursor_uint(cur, reading.wide_block_count ? reading.pointer : 4);

	if (!version)
		cursor_string(cur);
	else if (take_module_note(cur, n, counters))
		return 0;
	for (; n && !cur->overrun; n--) {
		struct raw_block block;

		if (version) {
			block.address = cursor_uint(cur, reading.pointer);
			block.count = cursor_uint(cur, reading.pointer);
		} else {
			block = take_old_block(cur, reading.pointer);
		}
		vec_add(&counters->blocks, block);
	}
	if (cur->overrun)
		counters->blocks.n = before;
	return cursor_check(cur, start, "a basic-block record", err);
}

static bool at_header(const struct cursor *cur)
{
	return str_starts((struct str){ (const char *)cur->data + cur->at, cursor_left(cur) },
			  GNU_MAGIC);
}

/* Take all the consecutive arcs at @cur. They stay in the file's bytes. */
static int add_arcs(struct cursor *cur, struct counters *counters, struct error *err)
{
	struct packed_arcs run = { cur->data + cur->at + 1, 0, 1 + 2 * counters->pointer + 4 };
	size_t room = cursor_left(cur) / run.stride;

	if (!room)
		return error_at(err, cur->path, cur->at, "an arc is cut short");
	for (const uint8_t *tag = run.first - 1; run.n < room && *tag == GNU_TAG_ARC;
	     tag += run.stride)
		run.n++;
	vec_add(&counters->packed_arcs, run);
	cur->at += run.n * run.stride;
	return 0;
}

/* The records up to the end of the file or the next header. */
static int add_records(struct cursor *cur, uint32_t version, struct reading reading,
		       const struct decode_options *options, struct counters *counters,
		       struct error *err)
{
	int rc = 0;

	cur->big_endian = counters->big_endian = reading.big_endian;
	counters->pointer = reading.pointer;
	while (!rc && cursor_left(cur) && !at_header(cur)) {
		uint8_t tag = cur->data[cur->at];

		if (tag > GNU_TAG_BLOCKS)
			return error_at(err, cur->path, cur->at, "unknown record tag %u", tag);
		cur->at += tag != GNU_TAG_ARC;
		if (tag == GNU_TAG_HISTOGRAM)
			rc = gnu_add_histogram(cur, options, counters, err);
		else if (tag == GNU_TAG_BLOCKS)
			rc = add_blocks(cur, version, reading, counters, err);
		else
			rc = add_arcs(cur, counters, err);
	}
	return rc;
}

struct attempt {
	struct cursor cur;
	struct counters counters;
	int rc;
};

/* A reading that fits beats one that fails, and of two that fail the one that got further wins. */
static bool is_better(const struct attempt *a, const struct attempt *b)
{
	return a->rc != b->rc ? a->rc > b->rc : a->rc && a->cur.at > b->cur.at;
}

static int add_best_reading(struct cursor *cur, uint32_t version,
			    const struct decode_options *options, struct counters *counters,
			    struct error *err)
{
	static const struct reading readings[] = {
		{ 8, false, false }, { 4, false, false }, { 8, true, false },
		{ 4, true, false },  { 8, false, true },  { 8, true, true },
	};
	struct attempt best = { .rc = -2 };
	bool ambiguous = false;

	for (const struct reading *r = readings; r < readings + ARRAY_SIZE(readings); r++) {
		if ((version && r->big_endian != cur->big_endian) ||
		    (options->pointer && r->pointer != options->pointer) ||
		    (!best.rc && (r->wide_block_count || best.counters.histograms.n)))
			continue;

		struct attempt next = { .cur = *cur };
		struct error why = {};

		next.rc = add_records(&next.cur, version, *r, options, &next.counters, &why);
		ambiguous |= !next.rc && !best.rc && r->pointer != best.counters.pointer;
		if (is_better(&next, &best)) {
			counters_free(&best.counters);
			best = next;
			error_set(err, "%s", why.text);
		} else {
			counters_free(&next.counters);
		}
	}
	if (ambiguous && (counters_have_arcs(&best.counters) || best.counters.blocks.n)) {
		counters_free(&best.counters);
		return error_at(err, cur->path, cur->at,
				"the records fit both 32-bit and 64-bit addresses; "
				"choose with prof-decode --pointer");
	}
	*cur = best.cur;
	*counters = best.counters;
	if (ambiguous)
		counters->pointer = 0;
	return best.rc;
}

bool gnu_order_is_open(const struct counters *counters, const struct histogram *shape)
{
	return counters->pointer == 4 && counters->big_endian && !counters_have_arcs(counters) &&
	       shape->bins == MIN((shape->high - shape->low) / 2, OPENOCD_MAX_BINS);
}

/*
 * OpenOCD writes little-endian bins even for a big-endian target. Real counts are small, so the
 * right order is the one that gives the smaller sum.
 */
static void settle_openocd_order(struct bins *bins)
{
	uint64_t first_bytes = 0, second_bytes = 0;

	for (uint64_t i = 0; i < bins->shape.bins; i++) {
		first_bytes += bins->counts[2 * i];
		second_bytes += bins->counts[2 * i + 1];
	}
	bins->big_endian = first_bytes <= second_bytes;
}

/* Espressif's bins are 4 bytes each and even in number, whatever the range. */
static void settle_espressif_range(struct histogram *shape)
{
	uint64_t range = shape->high - shape->low;

	if (range % 4 && shape->bins % 2 == 0 && shape->bins != OPENOCD_MAX_BINS &&
	    shape->bins > 2 && shape->bins - range / 4 <= 2)
		shape->high = shape->low + 4 * shape->bins;
}

/* Work out, from the shapes, which runtime wrote the file and so where its bins lie. */
static void place_bins(struct counters *counters, bool order_known)
{
	vec_each(bins, &counters->histograms) {
		if (!order_known && gnu_order_is_open(counters, &bins->shape))
			settle_openocd_order(bins);
		bins->shape.scale = gnu_scale(&bins->shape, counters->pointer);
		if (counters->pointer == 4 && !counters->big_endian)
			settle_espressif_range(&bins->shape);
	}
	gmon_mark_origin(counters, ORIGIN_GNU);
}

static int parse_file(struct cursor *cur, const struct decode_options *options,
		      struct counters *counters, struct error *err)
{
	size_t start = cur->at;

	if (!at_header(cur))
		return error_at(err, cur->path, start, "not a GNU gmon file");
	cursor_take(cur, GNU_MAGIC.len);
	cur->big_endian = false;

	uint32_t version = cursor_u32(cur);
	struct str mark = cursor_text(cur, GNU_MARK_SIZE);

	if (cursor_check(cur, start, "the header", err) < 0)
		return -1;
	cur->big_endian = version == __builtin_bswap32(1);
	if (version > 1 && !cur->big_endian)
		return error_at(err, cur->path, start + GNU_MAGIC.len, "unknown gmon version 0x%x",
				version);

	int rc = add_best_reading(cur, version, options, counters, err);

	counters->is_sum = str_eq(mark, GNU_EXACT_BINS) || str_eq(mark, GNU_BIG_BINS) ||
			   str_eq(mark, GNU_LD_PROFILE);
	if (str_eq(mark, GNU_LD_PROFILE)) {
		vec_each(bins, &counters->histograms)
			bins->shape.origin = ORIGIN_LD_PROFILE;
	} else if (!str_eq(mark, GNU_CHOSEN_RANGES)) {
		place_bins(counters, str_eq(mark, GNU_BIG_BINS));
	}
	counters->site_size = 2 * (uint64_t)counters->pointer;
	counters->site_base = counters->histograms.n ? counters->histograms.v->shape.low : 0;
	return rc;
}

/* Point @cur at a copy in which each CR LF is LF again. False if some LF has no CR before it. */
static bool drop_carriage_returns(struct cursor *cur, struct arena *arena)
{
	uint8_t *copy = arena_alloc(arena, cur->end);
	size_t n = 0;

	for (size_t i = 0; i < cur->end; i++) {
		if (cur->data[i] == '\n' && (!i || cur->data[i - 1] != '\r'))
			return false;
		n -= cur->data[i] == '\n';
		copy[n++] = cur->data[i];
	}
	cur->data = copy;
	cur->end = n;
	return true;
}

static bool is_flash_dump(struct str head)
{
	return head.len > FLASH_PREFIX && str_starts(str_from(head, FLASH_PREFIX), GNU_MAGIC) &&
	       !head.p[3] && !str_starts(head, GNU_MAGIC);
}

static int parse_gnu(struct cursor *cur, const struct decode_options *options,
		     struct counters *counters, struct error *err)
{
	if (!cur->at && is_flash_dump((struct str){ (const char *)cur->data, cur->end })) {
		cur->at = FLASH_PREFIX;
		cur->end = MIN(cur->end, FLASH_PREFIX + load_uint(cur->data, 4, false));
	}

	struct cursor text = *cur;

	if (!parse_file(cur, options, counters, err))
		return 0;

	/* Older OpenOCD builds for Windows wrote the file as text. */
	struct counters mended = {};
	struct arena copy = {};
	struct error ignored;
	bool fits = !text.at && drop_carriage_returns(&text, &copy) && text.end < cur->end &&
		    !parse_file(&text, options, &mended, &ignored) && !cursor_left(&text) &&
		    !mended.arena.total;

	counters_free(fits ? counters : &mended);
	if (!fits) {
		arena_free(&copy);
		return -1;
	}
	*counters = mended;
	counters->arena = copy;
	cur->at = cur->end;
	return 0;
}

static bool probe_gnu(struct str head)
{
	/* Text can start with the same four letters, but has no NUL after them. */
	return (str_starts(head, GNU_MAGIC) && (head.len < 8 || !head.p[5])) || is_flash_dump(head);
}

static int read_gnu(struct input *in, const struct decode_options *options, struct sink *sink,
		    struct error *err)
{
	return gmon_read(in, parse_gnu, options, sink, err);
}

const struct format format_gmon = {
	.name = "gmon",
	.probe = probe_gnu,
	.read = read_gnu,
	.write = gnu_write,
	.write_counters = gnu_write_counters,
	.file_names = (const char *const[]){ "*.sum", "*.gmon", "gmon.*", nullptr },
	.binary = true,
};
