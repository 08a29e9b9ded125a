#include "report/by_name.h"

#include "base/cursor.h"

/* Eight bytes of @name from @from on, in bytewise order. */
static uint64_t name_key(struct str name, size_t from)
{
	uint64_t key = 0;

	if (name.len >= from + sizeof(key))
		return load_uint(name.p + from, sizeof(key), true);
	for (size_t at = from; at < name.len; at++)
		key |= (uint64_t)(unsigned char)name.p[at] << 8 * (from + 7 - at);
	return key;
}

static int by_node(const void *a, const void *b, void *context)
{
	const struct profile *profile = context;

	return node_cmp(profile, &profile->nodes.v[((const struct keyed *)a)->item],
			&profile->nodes.v[((const struct keyed *)b)->item]);
}

bool name_level(const void *profile, struct keyed *items, size_t n, size_t level)
{
	const struct node *nodes = ((const struct profile *)profile)->nodes.v;

	/* Names that have run out, or that agree for long as templates do, are left to compare. */
	if (level && (!items->key || level >= 4)) {
		qsort_r(items, n, sizeof(*items), by_node, (void *)profile);
		return false;
	}
	for (size_t i = 0; i < n; i++)
		items[i].key = name_key(nodes[items[i].item].name, 8 * level);
	return true;
}

struct keyed *nodes_by_name(const struct profile *profile)
{
	size_t n = profile->nodes.n;
	struct keyed *order = mem_resize(NULL, n, sizeof(*order));

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	sort_by_levels(order, n, n, name_level, profile);
	return order;
}
