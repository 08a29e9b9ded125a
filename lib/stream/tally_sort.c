/* The one fixed order of a tally. */
#include "base/sort.h"
#include "stream/tally.h"

static int by_class(const void *left, const void *right)
{
	const struct tally_class *a = left, *b = right;

	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : unit_cmp(&a->unit, &b->unit);
}

struct array {
	char *items;
	size_t n, size;
	int (*compare)(const void *a, const void *b);
};

#define ARRAY_OF(vec, compare) \
	((struct array){ (char *)(vec)->v, (vec)->n, sizeof(*(vec)->v), compare })

static char *item_at(const struct array *array, size_t index)
{
	return array->items + index * array->size;
}

static int by_index(const void *a, const void *b, void *context)
{
	const struct array *array = context;

	return array->compare(item_at(array, *(const uint32_t *)a),
			      item_at(array, *(const uint32_t *)b));
}

/*
 * Sort @all, which is not empty, by merging the rest into however much of its start is in order.
 * Returns each item's new position by its old one; the caller frees that.
 */
static uint32_t *sort_and_rank(struct array all)
{
	uint32_t *rank = mem_resize(nullptr, all.n, sizeof(*rank)), start = 1;

	while (start < all.n && all.compare(item_at(&all, start - 1), item_at(&all, start)) < 0)
		start++;

	struct array rest = { nullptr, all.n - start, all.size, all.compare };
	uint32_t *order = mem_resize(nullptr, rest.n, sizeof(*order)), left = start;

	rest.items = memcpy(mem_resize(nullptr, rest.n, all.size), item_at(&all, start),
			    rest.n * all.size);
	for (uint32_t i = 0; i < rest.n; i++)
		order[i] = i;
	qsort_r(order, rest.n, sizeof(*order), by_index, &rest);
	for (uint32_t right = (uint32_t)rest.n; right;) {
		const char *item = item_at(&rest, order[right - 1]);
		uint32_t to = left + right - 1;

		if (left && all.compare(item_at(&all, left - 1), item) > 0) {
			item = item_at(&all, --left);
			rank[left] = to;
		} else {
			rank[start + order[--right]] = to;
		}
		memcpy(item_at(&all, to), item, all.size);
	}
	while (left--)
		rank[left] = left;
	free(rest.items);
	free(order);
	return rank;
}

/* Level 0 has the class and the first frame, and each later level two more frames. */
static bool entry_level(const void *entries, struct keyed *items, size_t n, size_t level)
{
	size_t at = 2 * level;

	for (size_t i = 0; i < n; i++) {
		const struct tally_entry *entry =
			(const struct tally_entry *)entries + items[i].item;
		uint64_t high = !level		     ? entry->class
				: at <= entry->depth ? entry->frames[at - 1] + 1
						     : 0;

		items[i].key = high << 32 | (at < entry->depth ? entry->frames[at] + 1 : 0);
	}
	return true; /* No two entries are equal, so every run splits in the end. */
}

static void sort_entries(struct tally *tally)
{
	size_t n = tally->entries.n;
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));
	struct tally_entry *sorted = mem_resize(nullptr, n, sizeof(*sorted));

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	sort_by_levels(order, n, n, entry_level, tally->entries.v);
	for (size_t i = 0; i < n; i++)
		sorted[i] = tally->entries.v[order[i].item];
	free(tally->entries.v);
	tally->entries.v = sorted;
	tally->entries.cap = n;
	free(order);
}

void tally_sort(struct tally *tally)
{
	facts_sort(&tally->facts);
	if (!tally->entries.n)
		return;

	uint32_t *frame_rank = sort_and_rank(ARRAY_OF(&tally->frames, tally_frame_cmp));
	uint32_t *class_rank = sort_and_rank(ARRAY_OF(&tally->classes, by_class));

	vec_each(entry, &tally->entries) {
		entry->class = class_rank[entry->class];
		for (size_t i = 0; i < entry->depth; i++)
			((uint32_t *)entry->frames)[i] = frame_rank[entry->frames[i]];
	}
	sort_entries(tally);
	free(frame_rank);
	free(class_rank);
}
