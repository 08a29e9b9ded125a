#include "encode/order_clusters.h"

constexpr uint64_t CLUSTER_MAX_SIZE = 4096;
/* No merge may cut the heat per byte of either cluster by more than this factor. */
constexpr double MAX_DILUTION = 8;

/* One for each function. All but `next` and `head` are valid only for the first of a cluster. */
struct cluster {
	uint64_t size;
	double heat;
	uint32_t head; /* leads, maybe in several steps, to the first function of its cluster */
	uint32_t next, last;
};

struct ranked {
	double key;
	uint32_t index;
};

static int by_falling_key(const void *left, const void *right)
{
	const struct ranked *a = left, *b = right;

	return a->key != b->key ? COMPARE(b->key, a->key) : COMPARE(a->index, b->index);
}

static uint32_t find_head(struct cluster *clusters, uint32_t index)
{
	while (clusters[index].head != index)
		index = clusters[index].head = clusters[clusters[index].head].head;
	return index;
}

static double density(const struct cluster *cluster)
{
	return cluster->heat / (double)cluster->size;
}

static void append_if_worthwhile(struct cluster *clusters, uint32_t caller, uint32_t callee)
{
	struct cluster *front = &clusters[find_head(clusters, caller)];
	struct cluster *back = &clusters[find_head(clusters, callee)];
	struct cluster both = { .size = front->size + back->size,
				.heat = front->heat + back->heat,
				.head = front->head,
				.last = back->last };

	if (front == back || both.size > CLUSTER_MAX_SIZE ||
	    density(&both) * MAX_DILUTION < MAX(density(front), density(back)))
		return;
	clusters[front->last].next = back->head;
	both.next = front->next;
	back->head = front->head;
	*front = both;
}

void order_by_clusters(const struct order_function *functions, size_t n, uint32_t *order)
{
	struct cluster *clusters = mem_zero(n, sizeof(*clusters));
	VEC(struct ranked) ranks = {};

	for (uint32_t i = 0; i < n; i++) {
		clusters[i] = (struct cluster){ functions[i].size, functions[i].heat, i, NO_ID, i };
		if (functions[i].caller != NO_ID)
			vec_add(&ranks, (struct ranked){ functions[i].heat, i });
	}
	vec_sort(&ranks, by_falling_key);
	vec_each(callee, &ranks)
		append_if_worthwhile(clusters, functions[callee->index].caller, callee->index);

	ranks.n = 0;
	for (uint32_t i = 0; i < n; i++) {
		if (clusters[i].head == i)
			vec_add(&ranks, (struct ranked){ density(&clusters[i]), i });
	}
	vec_sort(&ranks, by_falling_key);
	vec_each(first, &ranks) {
		for (uint32_t i = first->index; i != NO_ID; i = clusters[i].next)
			*order++ = i;
	}
	vec_free(&ranks);
	free(clusters);
}
