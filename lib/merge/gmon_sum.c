#include "merge/gmon_sum.h"

#include "base/cursor.h"
#include "base/simd.h"
#include "merge/arc_sum.h"
#include "merge/builds.h"

enum {
	LANES = SIMD_BLOCK / sizeof(uint16_t),
	SETTLED = 6, /* after so many files, few new arcs turn up */
	MAX_HISTOGRAMS = UINT32_MAX / UINT16_MAX,
};

struct gmon_sum {
	struct counters total; /* at the load address of the first file */
	uint64_t lowest;       /* the lowest start of a file's histogram */
	uint32_t *bins;
	size_t histograms; /* how many were added */
	struct arc_sum arcs;
};

typedef uint16_t unaligned_u16 [[gnu::aligned(1), gnu::may_alias]];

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
		return nullptr;

	struct gmon_sum *sum = mem_zero(1, sizeof(*sum));
	struct histogram shape = *shape_of(file);

	sum->total = (struct counters){ .pointer = file->pointer,
					.big_endian = file->big_endian,
					.site_size = file->site_size,
					.site_base = file->site_base };
	sum->arcs.total = &sum->total;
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
	arc_sum_free(&sum->arcs);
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

int gmon_sum_add(struct gmon_sum *sum, const struct counters *file, struct error *err)
{
	if (!is_addable(file) || !fits(sum, file, file->histograms.n))
		return 0;
	vec_each(bins, &file->histograms)
		add_bins(sum->bins, bins);
	if (sum->histograms < SETTLED && sum->histograms + file->histograms.n >= SETTLED)
		arc_sum_sort(&sum->arcs);
	sum->histograms += file->histograms.n;
	sum->lowest = MIN(sum->lowest, shape_of(file)->low);
	return arc_sum_add(&sum->arcs, file, err) < 0 ? -1 : 1;
}

int gmon_sum_absorb(struct gmon_sum *sum, const struct gmon_sum *other, struct error *err)
{
	if (!fits(sum, &other->total, other->histograms))
		return 0;
	for (uint64_t i = 0; i < shape_of(&sum->total)->bins; i++)
		sum->bins[i] += other->bins[i];
	sum->histograms += other->histograms;
	sum->lowest = MIN(sum->lowest, other->lowest);
	return arc_sum_add(&sum->arcs, &other->total, err) < 0 ? -1 : 1;
}

const struct counters *gmon_sum_finish(struct gmon_sum *sum)
{
	struct histogram *shape = shape_of(&sum->total);
	struct loaded_range range = { .low = shape->low,
				      .high = shape->high,
				      .bias = shape->low - sum->lowest };

	vec_each(arc, &sum->total.arcs)
		*arc = arc_unshifted(*arc, &range);
	shape->low -= range.bias;
	shape->high -= range.bias;
	bins_find_used(sum->total.histograms.v);
	return &sum->total;
}
