#include "merge/pile.h"

#include "base/cursor.h"
#include "base/simd.h"
#include "base/sort.h"
#include "merge/builds.h"
#include "stream/ranges.h"

#if defined(__x86_64__) && defined(__GLIBC__)
#define ALSO_FOR_AVX2 __attribute__((target_clones("avx2", "default")))
#else
#define ALSO_FOR_AVX2
#endif

enum {
	LANES = SIMD_BLOCK / 2,
	LISTED_BLOCKS = 256,
	FETCH_AHEAD = 1024,
	NEAR_ARCS = 4,
	SETTLED = 6, /* files, after which few new arcs turn up */
	MAX_ADDITIONS = UINT32_MAX / UINT16_MAX,
	HOST_BIG_ENDIAN = __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__,
};

typedef uint16_t loose_u16 __attribute__((aligned(1), may_alias));

/* Most blocks of bins are zero. Listing the others first takes no branch that could go wrong. */
ALSO_FOR_AVX2 static void add_bins(uint32_t *restrict sums, const uint8_t *restrict counts,
				   size_t n)
{
	size_t done = 0;

	while (n - done >= LANES) {
		size_t busy[LISTED_BLOCKS], found = 0;

		for (size_t i = 0; i < LISTED_BLOCKS && n - done >= LANES; i++, done += LANES) {
			busy[found] = done;
			prefetch(counts + 2 * done + FETCH_AHEAD);
			found += !simd_all_zero(counts + 2 * done);
		}
		for (size_t i = 0; i < found; i++) {
			prefetch(sums + busy[i]);
			prefetch(sums + busy[i] + LANES / 2);
		}
		for (size_t i = 0; i < found; i++) {
			const loose_u16 *block = (const loose_u16 *)(counts + 2 * busy[i]);

			for (size_t lane = 0; lane < LANES; lane++)
				sums[busy[i] + lane] += block[lane];
		}
	}
	for (; done < n; done++)
		sums[done] += (uint32_t)load_uint(counts + 2 * done, 2, HOST_BIG_ENDIAN);
}

static bool same_shape(const struct histogram *a, const struct histogram *b)
{
	return a->high - a->low == b->high - b->low && a->bins == b->bins && a->scale == b->scale &&
	       a->origin == b->origin && a->whole_text == b->whole_text &&
	       !unit_cmp(&a->unit, &b->unit);
}

bool pile_suits(const struct counters *file)
{
	const struct bins *first = file->histograms.v;

	vec_each(bins, &file->histograms) {
		if (bins->count_size != 2 || bins->big_endian != HOST_BIG_ENDIAN ||
		    bins->shape.module.len || bins->shape.low != first->shape.low ||
		    !same_shape(&bins->shape, &first->shape))
			return false;
	}
	return file->histograms.n && file->histograms.n <= MAX_ADDITIONS && !file->blocks.n;
}

void pile_init(struct pile *pile, const struct counters *file, const char *path)
{
	struct bins bins = *file->histograms.v;

	*pile = (struct pile){
		.sum = { .pointer = file->pointer,
			 .big_endian = file->big_endian,
			 .site_size = file->site_size,
			 .site_base = file->site_base },
		.path = path,
		.bins = mem_zero(bins.shape.bins, sizeof(*pile->bins)),
	};
	bins.shape.unit.name = arena_copy(&pile->sum.arena, bins.shape.unit.name);
	bins.counts = (const uint8_t *)pile->bins;
	bins.count_size = sizeof(*pile->bins);
	vec_add(&pile->sum.histograms, bins);
}

void pile_free(struct pile *pile)
{
	counters_free(&pile->sum);
	table_free(&pile->arc_index);
	free(pile->bins);
}

static bool has_room(const struct pile *pile, const struct counters *file, size_t additions)
{
	const struct histogram *ours = &pile->sum.histograms.v->shape,
			       *theirs = &file->histograms.v->shape;

	return same_shape(ours, theirs) && file->site_size == pile->sum.site_size &&
	       (ours->low == theirs->low ||
		(ours->whole_text && (theirs->low - ours->low) % LOAD_PAGE == 0)) &&
	       pile->additions + additions <= MAX_ADDITIONS;
}

bool pile_takes(const struct pile *pile, const struct counters *file)
{
	return has_room(pile, file, file->histograms.n);
}

/* The position of an arc in the sum, where it is added with a count of 0 if it is new. */
static size_t find_arc(struct pile *pile, uint64_t from, uint64_t self)
{
	uint64_t hash = hash_pair(from, self);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&pile->arc_index, &probe)) != NO_ID;) {
		const struct raw_arc *arc = &pile->sum.arcs.v[id];

		if (arc->from == from && arc->self == self)
			return id;
	}
	table_insert(&pile->arc_index, hash, pile->sum.arcs.n);
	vec_add(&pile->sum.arcs, (struct raw_arc){ from, self, 0 });
	return pile->sum.arcs.n - 1;
}

/* Where the sum of @arc is. Runs lack some arcs, so it is likely to be at @next or soon after. */
static size_t place_of(struct pile *pile, struct raw_arc arc, size_t next)
{
	for (size_t at = next; at < MIN(pile->in_order, next + NEAR_ARCS); at++) {
		if (pile->sum.arcs.v[at].self == arc.self && pile->sum.arcs.v[at].from == arc.from)
			return at;
	}
	return find_arc(pile, arc.from, arc.self);
}

/* Add up to @n of @arcs to @sums, for as long as they pair off. Returns how many did. */
ALWAYS_INLINE size_t add_in_step(struct raw_arc *sums, const struct raw_arc *arcs, size_t n,
				 struct loaded_range range)
{
	size_t i = 0;
	uint64_t sum;

#pragma GCC unroll 4
	for (; i < n; sums[i++].count = sum) {
		if (arcs[i].self - range.bias != sums[i].self ||
		    arcs[i].from - range.bias != sums[i].from ||
		    (range.bias && !range_holds(&range, arcs[i].self)) ||
		    __builtin_add_overflow(sums[i].count, arcs[i].count, &sum))
			break;
	}
	return i;
}

/* Runs list their arcs in one order, so most need no search. */
static int add_chunk(struct pile *pile, const struct arc_chunk *arcs, struct loaded_range range,
		     size_t *next, struct error *err)
{
	for (size_t i = 0; i < arcs->n;) {
		struct raw_arc arc = arcs->v[i++];

		if (range_holds(&range, arc.self) || range_holds(&range, arc.from)) {
			arc.from -= range.bias;
			arc.self -= range.bias;
		}

		size_t at = place_of(pile, arc, *next);
		struct raw_arc *sum = &pile->sum.arcs.v[at];

		if (__builtin_add_overflow(sum->count, arc.count, &sum->count))
			return count_overflow(err);
		/* An arc that came late stands at the end, and says nothing of the next. */
		if (at >= pile->in_order)
			continue;

		size_t most = MIN(arcs->n - i, pile->in_order - at - 1);
		/* Most runs have no shift, and get a loop that allows for none. */
		size_t paired = range.bias ? add_in_step(sum + 1, arcs->v + i, most, range)
					   : add_in_step(sum + 1, arcs->v + i, most,
							 (struct loaded_range){ 0 });

		i += paired;
		*next = at + 1 + paired;
	}
	return 0;
}

static int add_arcs(struct pile *pile, const struct counters *file, struct error *err)
{
	const struct histogram *shape = &file->histograms.v->shape;
	struct loaded_range range = { shape->low, shape->high,
				      shape->low - pile->sum.histograms.v->shape.low, NULL };
	size_t next = 0;
	int rc = 0;

	for (struct arc_chunk arcs = { 0 }; !rc && counters_arcs(file, &arcs);)
		rc = add_chunk(pile, &arcs, range, &next, err);
	return rc;
}

/* Runtimes list arcs by call site, so put the sums in that order. */
static void sort_arcs(struct pile *pile)
{
	size_t n = pile->in_order = pile->sum.arcs.n;
	struct keyed *order = mem_resize(NULL, n, sizeof(*order));
	struct raw_arc *old =
		memcpy(mem_resize(NULL, n, sizeof(*old)), pile->sum.arcs.v, n * sizeof(*old));

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ old[i].from, i };
	sort_keyed(order, n);
	table_free(&pile->arc_index);
	table_reserve(&pile->arc_index, n);
	pile->sum.arcs.n = 0;
	for (size_t i = 0; i < n; i++) {
		struct raw_arc arc = old[order[i].item];

		find_arc(pile, arc.from, arc.self);
		pile->sum.arcs.v[i].count = arc.count;
	}
	free(order);
	free(old);
}

int pile_add(struct pile *pile, const struct counters *file, struct error *err)
{
	vec_each(bins, &file->histograms)
		add_bins(pile->bins, bins->counts, bins->shape.bins);
	pile->additions += file->histograms.n;
	if (pile->additions >= SETTLED && !pile->in_order && pile->sum.arcs.n)
		sort_arcs(pile);
	return add_arcs(pile, file, err);
}

int pile_absorb(struct pile *pile, const struct pile *other, struct error *err)
{
	if (!has_room(pile, &other->sum, other->additions))
		return 0;
	for (uint64_t i = 0; i < pile->sum.histograms.v->shape.bins; i++)
		pile->bins[i] += other->bins[i];
	pile->additions += other->additions;
	return add_arcs(pile, &other->sum, err) < 0 ? -1 : 1;
}
