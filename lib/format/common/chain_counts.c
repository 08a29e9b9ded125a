#include "format/common/chain_counts.h"

#include "base/parallel.h"

enum {
	HEADER_WORDS = sizeof(struct counted_chain) / sizeof(uint64_t),
	BATCH_WORDS = 128 << 10, /* enough to pay for starting a thread */
	GROUP = 32,
	CACHE_LINE = 64,
};

struct distinct_chains {
	chain_list batch, list;
	struct table index; /* of positions in `list` */
};

static struct counted_chain *chain_at(const chain_list *list, size_t at)
{
	return (struct counted_chain *)&list->v[at];
}

static bool is_same(const struct counted_chain *a, const struct counted_chain *b)
{
	return !memcmp(&a->owner, &b->owner, sizeof(a->owner)) && a->length == b->length &&
	       !memcmp(a->words, b->words, a->length * sizeof(*a->words));
}

static void count_chain(struct distinct_chains *distinct, const struct counted_chain *chain,
			uint64_t hash)
{
	struct table_probe probe = table_probe(hash);
	size_t end = distinct->list.n, words = HEADER_WORDS + chain->length;

	for (uint32_t at; (at = table_next(&distinct->index, &probe)) != NO_ID;) {
		struct counted_chain *known = chain_at(&distinct->list, at);

		if (is_same(known, chain)) {
			known->count += chain->count;
			known->total += MIN(chain->total, UINT64_MAX - known->total);
			return;
		}
	}
	if (end >= NO_ID)
		out_of_memory();
	table_insert(&distinct->index, hash, end);
	vec_reserve(&distinct->list, end + words);
	memcpy(chain_at(&distinct->list, end), chain, words * sizeof(uint64_t));
	distinct->list.n += words;
}

static uint64_t chain_hash(const struct counted_chain *chain)
{
	struct chain_owner owner = chain->owner;

	return hash_bytes(chain->words, chain->length * sizeof(*chain->words),
			  hash_pair((uint64_t)owner.counter << 32 | owner.task,
				    (uint64_t)owner.user << 32 | owner.kernel));
}

/*
 * Finding a chain takes two loads that miss the cache: its slot in the index, and then the chain.
 * Chains are looked up in groups so that those misses overlap.
 */
static void count_batch(void *context, unsigned worker, size_t index)
{
	struct distinct_chains *distinct = context;
	const struct counted_chain *chain = chain_at(&distinct->batch, 0),
				   *end = chain_at(&distinct->batch, distinct->batch.n);

	(void)worker;
	(void)index;
	while (chain < end) {
		uint64_t hashes[GROUP];
		size_t n = 0;

		for (const struct counted_chain *next = chain; n < GROUP && next < end;
		     next = chain_after(next), n++) {
			hashes[n] = chain_hash(next);
			table_prefetch(&distinct->index, hashes[n]);
		}
		for (size_t i = 0; i < n; i++) {
			uint32_t likely = table_guess(&distinct->index, hashes[i]);

			for (size_t line = 0; likely != NO_ID && line < 3; line++)
				prefetch((char *)chain_at(&distinct->list, likely) +
					 line * CACHE_LINE);
		}
		for (size_t i = 0; i < n; i++, chain = chain_after(chain))
			count_chain(distinct, chain, hashes[i]);
	}
}

static void wait_for_counting(struct chain_counts *counts)
{
	if (counts->counting)
		parallel_finish(counts->counting);
	counts->counting = NULL;
}

/* Hand the batch over to be counted by up to @workers threads, this one included. */
static void start_counting(struct chain_counts *counts, unsigned workers)
{
	wait_for_counting(counts);
	if (!counts->distinct)
		counts->distinct = mem_zero(1, sizeof(*counts->distinct));

	struct distinct_chains *distinct = counts->distinct;
	chain_list emptied = { distinct->batch.v, 0, distinct->batch.cap };

	/* This thread's memory has huge pages, and a large block grows with no copying. */
	if (counts->batch.n >= BATCH_WORDS) {
		vec_reserve(&distinct->list, MEM_LARGE / sizeof(uint64_t));
		table_reserve(&distinct->index, BATCH_WORDS);
	}
	counts->size = distinct->list.n * sizeof(uint64_t);
	distinct->batch = counts->batch;
	counts->batch = emptied;
	counts->counting = parallel_start(distinct->batch.n > 0, workers, count_batch, distinct);
}

void chain_counts_add(struct chain_counts *counts, struct chain_owner owner, const uint64_t *words,
		      size_t n, uint64_t count, uint64_t period)
{
	vec_reserve(&counts->batch, counts->batch.n + HEADER_WORDS + n);

	struct counted_chain *added = chain_at(&counts->batch, counts->batch.n);

	*added = (struct counted_chain){ .owner = owner, .count = count, .length = n };
	if (__builtin_mul_overflow(count, period, &added->total))
		added->total = UINT64_MAX;
	memcpy(added->words, words, n * sizeof(*words));
	counts->batch.n += HEADER_WORDS + n;
	if (counts->batch.n >= BATCH_WORDS)
		start_counting(counts, parallel_processors());
}

const struct counted_chain *chain_counts_list(struct chain_counts *counts, size_t *n)
{
	start_counting(counts, 1);
	wait_for_counting(counts);
	*n = counts->distinct->index.used;
	return (const void *)counts->distinct->list.v;
}

void chain_counts_free(struct chain_counts *counts)
{
	wait_for_counting(counts);
	if (counts->distinct) {
		vec_free(&counts->distinct->batch);
		vec_free(&counts->distinct->list);
		table_free(&counts->distinct->index);
	}
	free(counts->distinct);
	vec_free(&counts->batch);
	*counts = (struct chain_counts){ 0 };
}
