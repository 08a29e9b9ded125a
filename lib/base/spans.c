#include "base/spans.h"

static bool is_flat(const struct spans *spans)
{
	for (size_t i = 1; i < spans->list.n; i++) {
		if (spans->list.v[i].start < spans->list.v[i - 1].end)
			return false;
	}
	return true;
}

static void flatten(struct spans *spans)
{
	size_t n = spans->list.n;
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));
	VEC(const struct span *) open = {};
	struct spans flat = {};
	uint64_t done = 0;

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ spans->list.v[i].start, i };
	sort_keyed(order, n);
	for (size_t i = 0; i <= n; i++) {
		uint64_t next = i < n ? order[i].key : UINT64_MAX;

		while (open.n && done < next) {
			const struct span *top = *vec_last(&open);

			spans_add(&flat, done, MIN(top->end, next), top->id);
			done = MAX(done, MIN(top->end, next));
			open.n -= top->end <= next;
		}
		done = next;
		if (i < n)
			vec_add(&open, &spans->list.v[order[i].item]);
	}
	vec_free(&open);
	free(order);
	spans_free(spans);
	*spans = flat;
}

void spans_build(struct spans *spans)
{
	if (!is_flat(spans))
		flatten(spans);
	if (!spans->list.n)
		return;

	const struct span *list = spans->list.v;
	uint64_t extent = vec_last(&spans->list)->start - list[0].start;

	for (spans->shift = 0; extent >> spans->shift > 2 * spans->list.n;)
		spans->shift++;
	spans->buckets.n = 0;
	vec_reserve(&spans->buckets, (extent >> spans->shift) + 2);
	for (size_t i = 0; i < spans->list.n; i++) {
		while (spans->buckets.n <= (list[i].start - list[0].start) >> spans->shift)
			vec_add(&spans->buckets, (uint32_t)i);
	}
	vec_add(&spans->buckets, (uint32_t)spans->list.n);
}

void spans_free(struct spans *spans)
{
	vec_free(&spans->list);
	vec_free(&spans->buckets);
}
