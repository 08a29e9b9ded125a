#include "report/histo/restream.h"

#include <stdckdint.h>

#include "stream/record.h"

enum {
	/* A gmon file spends two bytes on every bin, so a longer run of empty ones ends a range. */
	LONGEST_GAP = 1 << 16,
	/* An old range of up to this many buckets is kept whole, so that all runs agree. */
	LONGEST_KEPT = 1 << 24,
	/* Linkers put programs below this, and loaders put position-independent ones above it. */
	LOWEST_LOAD_ADDRESS = 0x40000000,
};

struct ranges {
	VEC(struct histogram) list;
	uint64_t width;
};

/* Add the buckets that cover @hist, unless they end past the last address. */
static void add_range(struct ranges *ranges, struct histogram hist)
{
	uint64_t width = ranges->width, first = hist.low / width, last = (hist.high - 1) / width;
	struct histogram range = { .module = hist.module, .low = first * width, .unit = hist.unit };

	if (hist.low < hist.high && last - first < LONGEST_KEPT &&
	    !ckd_mul(&range.high, last + 1, width))
		vec_add(&ranges->list, range);
}

static int series_cmp(const struct histogram *a, const struct histogram *b)
{
	int order = str_cmp(a->module, b->module);

	return order ? order : unit_cmp(&a->unit, &b->unit);
}

static int by_range(const void *left, const void *right)
{
	const struct histogram *a = left, *b = right;
	int order = series_cmp(a, b);

	return order ? order : COMPARE(a->low, b->low);
}

/* Join the ranges that overlap or lie close together, and give @sink a line for each. */
static int emit_ranges(struct ranges *ranges, struct sink *sink, struct error *err)
{
	vec_sort(&ranges->list, by_range);
	for (size_t next = 0; next < ranges->list.n;) {
		struct histogram hist = ranges->list.v[next];

		while (++next < ranges->list.n) {
			const struct histogram *more = &ranges->list.v[next];

			if (series_cmp(&hist, more) ||
			    (MAX(more->low, hist.high) - hist.high) / ranges->width > LONGEST_GAP)
				break;
			hist.high = MAX(hist.high, more->high);
		}
		hist.bins = (hist.high - hist.low) / ranges->width;
		hist.origin = ORIGIN_CHOSEN;
		if (hist.bins <= UINT32_MAX && sink_histogram(sink, &hist, err) < 0)
			return -1;
	}
	return 0;
}

/* Add a range for each bucket. Samples of varying period, and offsets, fit no histogram. */
static void add_buckets(struct ranges *ranges, const struct tally *tally)
{
	vec_each(entry, &tally->entries) {
		const struct tally_class *class = &tally->classes.v[entry->class];
		const struct frame *bucket = &tally->frames.v[entry->frames[0]];

		if (class->kind == RECORD_SAMPLE && !class->unit.varying &&
		    bucket->address_kind == ADDRESS_LINKED)
			add_range(ranges, (struct histogram){ .module = bucket->module,
							      .low = bucket->address,
							      .high = bucket->address + 1,
							      .unit = class->unit });
	}
}

/* Replaces the old histograms with those of the buckets. */
struct rebinner {
	struct sink sink;
	struct ranges ranges;
};

/*
 * Some runtimes leave the load address in a gmon file, and only its own range lets prof-symbolize
 * take it off. That program then names the module, so a named one has no load address.
 */
static bool may_have_load_address(const struct histogram *hist)
{
	return hist->whole_text && !hist->module.len && hist->low >= LOWEST_LOAD_ADDRESS;
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct rebinner *rebinner = container_of(sink, struct rebinner, sink);

	if (fact->kind != FACT_HISTOGRAM)
		return sink_fact(sink->next, fact, err);
	if (may_have_load_address(&fact->histogram))
		return error_set(
			err, "the addresses include the program's load address, which new buckets "
			     "would hide; name the binary, or run prof-symbolize first");

	struct histogram old = fact->histogram;

	if (rebinner->ranges.width && !old.rebinned)
		add_range(&rebinner->ranges, old);
	/* Keep a range that spans the whole text: it identifies the binary and its build. */
	old.rebinned = true;
	return old.whole_text ? sink_histogram(sink->next, &old, err) : 0;
}

/* The facts come first, so by the first record the ranges are all known. */
static int pass_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct rebinner *rebinner = container_of(sink, struct rebinner, sink);

	if (emit_ranges(&rebinner->ranges, sink->next, err) < 0)
		return -1;
	rebinner->ranges.list.n = 0;
	return sink_record(sink->next, rec, err);
}

int restream(struct tally *tally, uint64_t width, enum grouping by, struct sink *sink,
	     struct error *err)
{
	struct rebinner rebinner = {
		.sink = { .record = pass_record, .fact = take_fact, .next = sink },
		.ranges.width = width
	};

	if (!width && by == BY_ADDRESS)
		return tally_emit(tally, sink, err);
	if (width)
		add_buckets(&rebinner.ranges, tally);

	int rc = tally_emit(tally, &rebinner.sink, err);

	if (!rc)
		rc = emit_ranges(&rebinner.ranges, sink, err);
	vec_free(&rebinner.ranges.list);
	return rc;
}
