/* A map from ranges of addresses to numbers. Empty when zeroed. */
#ifndef PROF_BASE_SPANS_H
#define PROF_BASE_SPANS_H
#include "base/sort.h"
#include "base/table.h"

struct span {
	uint64_t start, end;
	uint32_t id;
};

struct spans {
	VEC(struct span) list; /* once built, sorted and disjoint */
	/* For each 2^shift addresses from the first, how many spans start before them. */
	VEC(uint32_t) buckets;
	unsigned shift;
};

static inline void spans_add(struct spans *spans, uint64_t start, uint64_t end, size_t id)
{
	if (start < end)
		vec_add(&spans->list, (struct span){ start, end, (uint32_t)id });
}

/*
 * Call it after the last spans_add(). Where ranges overlap, the one that starts last wins, and of
 * those the one added last. An outer range resumes after an inner one.
 */
void spans_build(struct spans *spans);
void spans_free(struct spans *spans);

static inline size_t spans_bucket(const struct spans *spans, uint64_t address)
{
	return MIN((address - spans->list.v->start) >> spans->shift, spans->buckets.n - 2);
}

/* The first of the spans that spans_find() will look at, to prefetch it. There must be some. */
static inline const struct span *spans_near(const struct spans *spans, uint64_t address)
{
	size_t first = spans->buckets.v[spans_bucket(spans, address)];

	return &spans->list.v[first - (first > 0)];
}

/* The span that holds @address, or else the gap around it, with NO_ID. */
static inline struct span spans_find(const struct spans *spans, uint64_t address)
{
	const struct span *list = spans->list.v;
	size_t n = spans->list.n;

	if (!n || address < list[0].start)
		return (struct span){ 0, n ? list[0].start : UINT64_MAX, NO_ID };

	size_t bucket = spans_bucket(spans, address);
	size_t first = spans->buckets.v[bucket], last = spans->buckets.v[bucket + 1];
	/* Most buckets have one start or none, and a branch on which would be hard to predict. */
	size_t next = last - first > 1 ? first + count_up_to(list + first, last - first,
							     sizeof(*list), address)
				       : first + (list[first].start <= address);

	if (address < list[next - 1].end)
		return list[next - 1];
	return (struct span){ list[next - 1].end, next < n ? list[next].start : UINT64_MAX, NO_ID };
}

/* The same for addresses that come in order. *@last, empty at first, keeps the answer. */
ALWAYS_INLINE struct span spans_find_again(const struct spans *spans, struct span *last,
					   uint64_t address)
{
	if (address - last->start >= last->end - last->start)
		*last = spans_find(spans, address);
	return *last;
}

#endif
