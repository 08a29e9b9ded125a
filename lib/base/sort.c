#include "base/sort.h"

#include "base/mem.h"

enum {
	DIGIT_BITS = 8,
	DIGITS = 1 << DIGIT_BITS,
	FEW = 24,
};

static void insertion_sort(struct keyed *items, size_t n)
{
	for (size_t i = 1; i < n; i++) {
		struct keyed item = items[i];
		size_t at = i;

		for (; at && items[at - 1].key > item.key; at--)
			items[at] = items[at - 1];
		items[at] = item;
	}
}

static void distribute(const struct keyed *from, struct keyed *to, size_t n, unsigned shift)
{
	size_t start[DIGITS] = {};

	for (size_t i = 0; i < n; i++)
		start[from[i].key >> shift & (DIGITS - 1)]++;
	for (size_t digit = 0, total = 0; digit < DIGITS; digit++) {
		total += start[digit];
		start[digit] = total - start[digit];
	}
	for (size_t i = 0; i < n; i++)
		to[start[from[i].key >> shift & (DIGITS - 1)]++] = from[i];
}

/* Move the items whose key is @greatest to the end, and return how many others there are. */
static size_t set_aside(struct keyed *items, struct keyed *spare, size_t n, uint64_t greatest)
{
	size_t others = 0, aside = 0;

	for (size_t i = 0; i < n; i++) {
		if (items[i].key == greatest)
			spare[aside++] = items[i];
		else
			items[others++] = items[i];
	}
	memcpy(items + others, spare, aside * sizeof(*items));
	return others;
}

void sort_keyed(struct keyed *items, size_t n)
{
	uint64_t varying = 0, greatest = 0;
	bool sorted = true;

	for (size_t i = 1; i < n; i++) {
		varying |= items[i].key ^ items[0].key;
		greatest = MAX(greatest, items[i - 1].key);
		sorted &= greatest <= items[i].key;
	}
	if (sorted)
		return;
	if (n <= FEW) {
		insertion_sort(items, n);
		return;
	}

	struct keyed *spare = mem_resize(nullptr, n, sizeof(*spare));
	struct keyed *from = items;

	/* Most rows of a report have no time, and so share the last key. */
	if (items[n - 1].key == greatest)
		n = set_aside(items, spare, n, greatest);
	while (varying) {
		struct keyed *to = from == items ? spare : items;
		unsigned shift = (unsigned)__builtin_ctzll(varying);

		distribute(from, to, n, shift);
		varying &= ~((uint64_t)(DIGITS - 1) << shift);
		from = to;
	}
	if (from != items)
		memcpy(items, from, n * sizeof(*items));
	free(spare);
}

struct run {
	size_t first, end, level;
};

void sort_by_levels(struct keyed *items, size_t n, size_t needed, sort_level *give_keys,
		    const void *context)
{
	VEC(struct run) runs = {};

	if (n > 1)
		vec_add(&runs, (struct run){ 0, n, 0 });
	while (runs.n) {
		struct run run = runs.v[--runs.n];

		if (!give_keys(context, items + run.first, run.end - run.first, run.level))
			continue;
		sort_keyed(items + run.first, run.end - run.first);
		for (size_t first = run.first, next = first; first < MIN(run.end, needed);
		     first = next) {
			while (next < run.end && items[next].key == items[first].key)
				next++;
			if (next - first > 1)
				vec_add(&runs, (struct run){ first, next, run.level + 1 });
		}
	}
	vec_free(&runs);
}
