/* Sorting and searching by integer keys, where qsort() and bsearch() cost too much. */
#ifndef PROF_BASE_SORT_H
#define PROF_BASE_SORT_H
#include <stddef.h>
#include <stdint.h>

struct keyed {
	uint64_t key;
	size_t item;
};

/* Sort by rising key, in linear time. Equal keys keep their order. */
void sort_keyed(struct keyed *items, size_t n);

/*
 * Give the @n items, which agree in all earlier levels, their keys for @level, and return true. Or
 * return false, having put them in their final order.
 */
typedef bool sort_level(const void *context, struct keyed *items, size_t n, size_t level);

/* Sort by level 0, each run of equal keys by level 1, and so on, for the first @needed items. */
void sort_by_levels(struct keyed *items, size_t n, size_t needed, sort_level *give_keys,
		    const void *context);

/* How many of the @n sorted items, each @size bytes and led by a uint64_t, have one <= @key. */
static inline size_t count_up_to(const void *items, size_t n, size_t size, uint64_t key)
{
	size_t low = 0;

	while (n) {
		size_t half = n / 2;
		const uint64_t *middle = (const void *)((const char *)items + (low + half) * size);

		low += (n - half) & -(size_t)(*middle <= key); /* no branch to mispredict */
		n = half;
	}
	return low;
}

#define vec_count_up_to(vec, key) count_up_to((vec)->v, (vec)->n, sizeof(*(vec)->v), key)

#endif
