#include "merge/gmon_sum.h"

#include "base/cursor.h"
#include "base/simd.h"
#include "base/sort.h"
#include "base/table.h"
#include "merge/builds.h"
#include "stream/ranges.h"

enum {
	LANES = SIMD_BLOCK / sizeof(uint16_t),
	NEAR_ARCS = 4, /* how many places to try before the hash table */
	SETTLED = 6,   /* after so many files, few new arcs turn up */
	MAX_HISTOGRAMS = UINT32_MAX / UINT16_MAX,
	HOST_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
};

struct gmon_sum {
	struct counters total; /* at the load address of the first file */
	uint64_t lowest;       /* the lowest start of a file's histogram */
	uint32_t *bins;
	size_t histograms; /* how many were added */
	struct table arc_index;
	size_t sorted_arcs; /* how many of the first arcs are in the order that files use */
};

typedef uint16_t unaligned_u16 __attribute__((aligned(1), may_alias));

ALWAYS_INLINE void add_counts(uint32_t *restrict sums, const unaligned_u16 *restrict counts,
			      size_t n)
{
	for (size_t i = 0; i < n; i++)
		sums[i] += counts[i];
}

/* Whole blocks have a constant length, which the compiler turns into a few vector additions. */
static void add_bins(uint32_t *sums, const struct bins *bins)
{
	const unaligned_u16 *counts = (const unaligned_u16 *)bins->counts;

	vec_each(block, &bins->used) {
		size_t first = (size_t)*block * LANES;

		if (bins->shape.bins - first < LANES)
			add_counts(sums + first, counts + first, bins->shape.bins - first);
		else
			add_counts(sums + first, counts + first, LANES);
	}
}

static struct histogram *shape_of(const struct counters *counters)
{
	return &counters->histograms.v->shape;
}

static bool same_shape(const struct histogram *a, const struct histogram *b)
{
	return a->high - a->low == b->high - b->low && a->bins == b->bins && a->scale == b->scale &&
	       a->origin == b->origin && a->whole_text == b->whole_text &&
	       !unit_cmp(&a->unit, &b->unit);
}

/* Whether @file has only arcs, and 16-bit histograms of one range in the main program. */
static bool is_addable(const struct counters *file)
{
	vec_each(bins, &file->histograms) {
		if (bins->count_size != 2 || bins->big_endian != HOST_BIG_ENDIAN ||
		    bins->shape.module.len || bins->shape.low != shape_of(file)->low ||
		    !same_shape(&bins->shape, shape_of(file)))
			return false;
	}
	return file->histograms.n && file->histograms.n <= MAX_HISTOGRAMS && !file->blocks.n &&
	       !file->build_id.len && !file->block_module.len;
}

struct gmon_sum *gmon_sum_create(const struct counters *file)
{
	if (!is_addable(file))
		return NULL;

	struct gmon_sum *sum = mem_zero(1, sizeof(*sum));
	struct histogram shape = *shape_of(file);

	sum->total = (struct counters){ .pointer = file->pointer,
					.big_endian = file->big_endian,
					.site_size = file->site_size,
					.site_base = file->site_base };
	sum->lowest = shape.low;
	sum->bins = mem_zero(shape.bins, sizeof(*sum->bins));
	shape.unit.name = arena_copy(&sum->total.arena, shape.unit.name);
	vec_add(&sum->total.histograms, (struct bins){ .shape = shape,
						       .counts = (const uint8_t *)sum->bins,
						       .count_size = sizeof(*sum->bins),
						       .big_endian = HOST_BIG_ENDIAN });
	return sum;
}

void gmon_sum_destroy(struct gmon_sum *sum)
{
	if (!sum)
		return;
	counters_free(&sum->total);
	table_free(&sum->arc_index);
	free(sum->bins);
	free(sum);
}

/* Whether @more has the sum's shape, apart from a load address, and there is room for it. */
static bool fits(const struct gmon_sum *sum, const struct counters *more, size_t histograms)
{
	const struct histogram *ours = shape_of(&sum->total), *theirs = shape_of(more);

	return same_shape(ours, theirs) && more->site_size == sum->total.site_size &&
	       more->pointer == sum->total.pointer && more->big_endian == sum->total.big_endian &&
	       (ours->low == theirs->low ||
		(ours->whole_text && (theirs->low - ours->low) % LOAD_PAGE == 0)) &&
	       sum->histograms + histograms <= MAX_HISTOGRAMS;
}

/* Take the load address off @arc, if it belongs to the run in @range. */
static inline struct raw_arc unshifted(struct raw_arc arc, const struct loaded_range *range)
{
	if (range_holds(range, arc.self) || range_holds(range, arc.from)) {
		arc.from -= range->bias;
		arc.self -= range->bias;
	}
	return arc;
}

/* The position of an arc in the sum, where it is added with a count of 0 if it is new. */
static size_t find_arc(struct gmon_sum *sum, uint64_t from, uint64_t self)
{
	uint64_t hash = hash_pair(from, self);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&sum->arc_index, &probe)) != NO_ID;) {
		const struct raw_arc *arc = &sum->total.arcs.v[id];

		if (arc->from == from && arc->self == self)
			return id;
	}
	table_insert(&sum->arc_index, hash, sum->total.arcs.n);
	vec_add(&sum->total.arcs, (struct raw_arc){ from, self, 0 });
	return sum->total.arcs.n - 1;
}

/* Where the sum of @arc is. Runs lack some arcs, so it is likely to be at @next or soon after. */
static size_t place_of(struct gmon_sum *sum, struct raw_arc arc, size_t next)
{
	for (size_t at = next; at < MIN(sum->sorted_arcs, next + NEAR_ARCS); at++) {
		if (sum->total.arcs.v[at].self == arc.self &&
		    sum->total.arcs.v[at].from == arc.from)
			return at;
	}
	return find_arc(sum, arc.from, arc.self);
}

/* Add up to @n of @arcs to @sums, for as long as they pair off. Returns how many did. */
static size_t add_in_step(struct raw_arc *sums, const struct raw_arc *arcs, size_t n,
			  struct loaded_range range)
{
	size_t i = 0;
	uint64_t sum;

	for (; i < n; sums[i++].count = sum) {
		if (arcs[i].self - range.bias != sums[i].self ||
		    arcs[i].from - range.bias != sums[i].from ||
		    (range.bias && !range_holds(&range, arcs[i].self)) ||
		    __builtin_add_overflow(sums[i].count, arcs[i].count, &sum))
			break;
	}
	return i;
}

/* Runs list their arcs in one order, so most are found next to the one before. */
static int add_chunk(struct gmon_sum *sum, const struct arc_chunk *arcs, struct loaded_range range,
		     size_t *next, struct error *err)
{
	for (size_t i = 0; i < arcs->n;) {
		struct raw_arc arc = unshifted(arcs->v[i++], &range);
		size_t at = place_of(sum, arc, *next);
		struct raw_arc *known = &sum->total.arcs.v[at];

		if (__builtin_add_overflow(known->count, arc.count, &known->count))
			return count_overflow(err);
		/* An arc that was first seen after the sort is no guide to the next one. */
		if (at >= sum->sorted_arcs)
			continue;

		size_t most = MIN(arcs->n - i, sum->sorted_arcs - at - 1);
		size_t paired = add_in_step(known + 1, arcs->v + i, most, range);

		i += paired;
		*next = at + 1 + paired;
	}
	return 0;
}

static int add_arcs(struct gmon_sum *sum, const struct counters *file, struct error *err)
{
	const struct histogram *shape = &file->histograms.v->shape;
	struct loaded_range range = { shape->low, shape->high,
				      shape->low - sum->total.histograms.v->shape.low, NULL };
	size_t next = 0;
	int rc = 0;

	for (struct arc_chunk arcs = { 0 }; !rc && counters_arcs(file, &arcs);)
		rc = add_chunk(sum, &arcs, range, &next, err);
	return rc;
}

/* Runtimes list arcs by call site, so put the sums in that order. */
static void sort_arcs(struct gmon_sum *sum)
{
	size_t n = sum->sorted_arcs = sum->total.arcs.n;
	struct keyed *order = mem_resize(NULL, n, sizeof(*order));
	struct raw_arc *old =
		memcpy(mem_resize(NULL, n, sizeof(*old)), sum->total.arcs.v, n * sizeof(*old));

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ old[i].from, i };
	sort_keyed(order, n);
	table_free(&sum->arc_index);
	table_reserve(&sum->arc_index, n);
	sum->total.arcs.n = 0;
	for (size_t i = 0; i < n; i++) {
		struct raw_arc arc = old[order[i].item];

		find_arc(sum, arc.from, arc.self);
		sum->total.arcs.v[i].count = arc.count;
	}
	free(order);
	free(old);
}

int gmon_sum_add(struct gmon_sum *sum, const struct counters *file, struct error *err)
{
	if (!is_addable(file) || !fits(sum, file, file->histograms.n))
		return 0;
	vec_each(bins, &file->histograms)
		add_bins(sum->bins, bins);
	sum->histograms += file->histograms.n;
	sum->lowest = MIN(sum->lowest, shape_of(file)->low);
	if (sum->histograms >= SETTLED && !sum->sorted_arcs && sum->total.arcs.n)
		sort_arcs(sum);
	return add_arcs(sum, file, err) < 0 ? -1 : 1;
}

int gmon_sum_absorb(struct gmon_sum *sum, const struct gmon_sum *other, struct error *err)
{
	if (!fits(sum, &other->total, other->histograms))
		return 0;
	for (uint64_t i = 0; i < shape_of(&sum->total)->bins; i++)
		sum->bins[i] += other->bins[i];
	sum->histograms += other->histograms;
	sum->lowest = MIN(sum->lowest, other->lowest);
	return add_arcs(sum, &other->total, err) < 0 ? -1 : 1;
}

const struct counters *gmon_sum_finish(struct gmon_sum *sum)
{
	struct histogram *shape = shape_of(&sum->total);
	struct loaded_range range = { .low = shape->low,
				      .high = shape->high,
				      .bias = shape->low - sum->lowest };

	vec_each(arc, &sum->total.arcs)
		*arc = unshifted(*arc, &range);
	shape->low -= range.bias;
	shape->high -= range.bias;
	bins_find_used(sum->total.histograms.v);
	return &sum->total;
}
