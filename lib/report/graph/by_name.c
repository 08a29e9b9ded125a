#include "report/graph/by_name.h"

#include "report/keys.h"

static int by_node(const void *a, const void *b, void *context)
{
	const struct profile *profile = context;

	return node_cmp(profile, &profile->nodes.v[((const struct keyed *)a)->item],
			&profile->nodes.v[((const struct keyed *)b)->item]);
}

/* Names that agree in their first @from bytes. */
struct run {
	struct keyed *first;
	size_t n, from;
};

/* Sort nodes by eight bytes of their names, and each run that agrees by the next eight. */
struct keyed *nodes_by_name(const struct profile *profile)
{
	size_t n = profile->nodes.n;
	struct keyed *order = mem_resize(NULL, n, sizeof(*order));
	VEC(struct run) runs = { 0 };

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	for (vec_add(&runs, (struct run){ order, n, 0 }); runs.n;) {
		struct run run = runs.v[--runs.n];
		struct keyed *end = run.first + run.n;

		for (struct keyed *at = run.first; at < end; at++)
			at->key = name_key(profile->nodes.v[at->item].name, run.from);
		sort_keyed(run.first, run.n);
		for (struct keyed *first = run.first, *next = first; first < end; first = next) {
			while (next < end && next->key == first->key)
				next++;

			size_t same = (size_t)(next - first);

			if (same > 1 && first->key)
				vec_add(&runs, (struct run){ first, same, run.from + 8 });
			else if (same > 1)
				qsort_r(first, same, sizeof(*first), by_node, (void *)profile);
		}
	}
	vec_free(&runs);
	return order;
}
