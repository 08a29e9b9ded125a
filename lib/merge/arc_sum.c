/* Runs list their arcs in one order, so most are found next to the one before. */
#include "merge/arc_sum.h"

#include <stdckdint.h>

#include "base/cursor.h"
#include "base/sort.h"

#define NEAR_ARCS 4 /* runs lack some arcs, so this many places are tried */

/* How arcs lie in memory: a call site, a callee and a count. */
struct layout {
	size_t stride, pointer, count_size;
	bool big_endian;
};

/* A walk through the arcs of a run and those of the sum together. */
struct walk {
	struct arc_sum *sum;
	struct loaded_range range;
	size_t next; /* in the sum */
};

ALWAYS_INLINE struct raw_arc load_arc(const uint8_t *at, struct layout layout)
{
	return (struct raw_arc){ load_uint(at, layout.pointer, layout.big_endian),
				 load_uint(at + layout.pointer, layout.pointer, layout.big_endian),
				 load_uint(at + 2 * layout.pointer, layout.count_size,
					   layout.big_endian) };
}

ALWAYS_INLINE bool is_same(const struct raw_arc *known, uint64_t from, uint64_t self)
{
	return !((known->from ^ from) | (known->self ^ self));
}

/* The position of an arc in the sum, where it is added with a count of 0 if it is new. */
static size_t find_arc(struct arc_sum *sum, uint64_t from, uint64_t self)
{
	uint64_t hash = hash_pair(from, self);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&sum->index, &probe)) != NO_ID;) {
		if (is_same(&sum->total->arcs.v[id], from, self))
			return id;
	}
	table_insert(&sum->index, hash, sum->total->arcs.n);
	vec_add(&sum->total->arcs, (struct raw_arc){ from, self, 0 });
	return sum->total->arcs.n - 1;
}

static int add_by_hash(struct walk *walk, struct raw_arc arc, struct error *err)
{
	arc = arc_unshifted(arc, &walk->range);

	size_t at = find_arc(walk->sum, arc.from, arc.self);
	uint64_t *count = &walk->sum->total->arcs.v[at].count;

	/* An arc that was first seen after the sort is no guide to the next one. */
	if (at < walk->sum->sorted)
		walk->next = at + 1;
	return ckd_add(count, *count, arc.count) ? count_overflow(err) : 0;
}

/* Add the arcs from @at to @end for as long as each is near the last. Returns where it stopped. */
ALWAYS_INLINE const uint8_t *add_in_step(struct walk *walk, const uint8_t *at, const uint8_t *end,
					 struct layout layout)
{
	if (walk->next + NEAR_ARCS > walk->sum->sorted)
		return at;

	struct raw_arc *sums = walk->sum->total->arcs.v, *known = sums + walk->next;
	const struct raw_arc *last = sums + walk->sum->sorted - NEAR_ARCS;
	uint64_t bias = walk->range.bias, count;

	for (; at < end && known <= last; at += layout.stride) {
		struct raw_arc arc = load_arc(at, layout);
		size_t skipped = 0;

		while (skipped < NEAR_ARCS &&
		       !is_same(known + skipped, arc.from - bias, arc.self - bias))
			skipped++;
		if (skipped == NEAR_ARCS || ckd_add(&count, known[skipped].count, arc.count))
			break;
		known[skipped].count = count;
		known += skipped + 1;
	}
	walk->next = (size_t)(known - sums);
	return at;
}

ALWAYS_INLINE int add_arcs(struct walk *walk, const void *first, size_t n, struct layout layout,
			   struct error *err)
{
	const uint8_t *at = first, *end = at + n * layout.stride;

	for (; (at = add_in_step(walk, at, end, layout)) < end; at += layout.stride) {
		if (add_by_hash(walk, load_arc(at, layout), err) < 0)
			return -1;
	}
	return 0;
}

int arc_sum_add(struct arc_sum *sum, const struct counters *run, struct error *err)
{
	const struct layout unpacked = { sizeof(struct raw_arc), 8, 8, HOST_BIG_ENDIAN };
	const struct histogram *shape = &run->histograms.v->shape;
	struct walk walk = { sum,
			     { shape->low, shape->high,
			       shape->low - sum->total->histograms.v->shape.low, nullptr },
			     0 };
	int rc = run->arcs.n ? add_arcs(&walk, run->arcs.v, run->arcs.n, unpacked, err) : 0;

	for (size_t i = 0; !rc && i < run->packed_arcs.n; i++) {
		struct packed_arcs arcs = run->packed_arcs.v[i];

		/* The usual layout gets a loop with constant sizes. */
		if (run->pointer == 8 && !run->big_endian)
			rc = add_arcs(&walk, arcs.first, arcs.n,
				      (struct layout){ arcs.stride, 8, 4, false }, err);
		else
			rc = add_arcs(
				&walk, arcs.first, arcs.n,
				(struct layout){ arcs.stride, run->pointer, 4, run->big_endian },
				err);
	}
	return rc;
}

/* Runtimes list arcs by call site. Only those into the program surely move with its load address.
 */
void arc_sum_sort(struct arc_sum *sum)
{
	const struct histogram *shape = &sum->total->histograms.v->shape;
	struct loaded_range program = { .low = shape->low, .high = shape->high };
	struct raw_arc *old = sum->total->arcs.v;
	size_t n = sum->total->arcs.n;
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));

	sum->sorted = 0;
	for (size_t i = 0; i < n; i++) {
		bool moves = range_holds(&program, old[i].self);

		order[i] =
			(struct keyed){ moves ? MIN(old[i].from, UINT64_MAX - 1) : UINT64_MAX, i };
		sum->sorted += moves;
	}
	sort_keyed(order, n);
	table_free(&sum->index);
	table_reserve(&sum->index, n);
	sum->total->arcs.v = mem_resize(nullptr, sum->total->arcs.cap, sizeof(*old));
	sum->total->arcs.n = 0;
	for (size_t i = 0; i < n; i++) {
		struct raw_arc arc = old[order[i].item];

		find_arc(sum, arc.from, arc.self);
		sum->total->arcs.v[i].count = arc.count;
	}
	free(order);
	free(old);
}

void arc_sum_free(struct arc_sum *sum)
{
	table_free(&sum->index);
}
