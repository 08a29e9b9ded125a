#include "report/row_order.h"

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

	/* Use qsort if the names have ended, or agree in 32 bytes as templates do. */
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
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	sort_by_levels(order, n, n, name_level, profile);
	return order;
}

int node_natural_cmp(const struct profile *profile, const struct node *a, const struct node *b)
{
	struct node_place at_a = node_place(profile, a), at_b = node_place(profile, b);
	count_t value_a = at_a.address, value_b = at_b.address;
	bool has_a = at_a.has_address || count_parse(a->name, &value_a);
	bool has_b = at_b.has_address || count_parse(b->name, &value_b);
	int order = has_a != has_b ? has_b - has_a
		    : has_a	   ? COMPARE(value_a, value_b)
				   : strverscmp(a->name.p, b->name.p);

	return order ? order : node_cmp(profile, a, b);
}
