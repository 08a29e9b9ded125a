#include "format/common/chain_counts.h"

#include <stdckdint.h>

#include "base/parallel.h"

struct batched_chain {
	struct chain_owner owner;
	uint64_t count, total, length;
	uint64_t words[];
};

enum {
	HEADER_WORDS = sizeof(struct batched_chain) / sizeof(uint64_t),
	BATCH_WORDS = 128 << 10, /* enough to pay for starting a thread */
	MANY_CHAINS = 128 << 10,
	AHEAD_WORDS = 256,
	GROUP = 32,
};

struct distinct_chains {
	chain_batch batch;
	VEC(struct counted_chain) list;
	struct table index; /* of positions in `list` */
	struct chain_places places;
};

static struct batched_chain *chain_at(const chain_batch *batch, size_t at)
{
	return (struct batched_chain *)&batch->v[at];
}

static const struct batched_chain *chain_after(const struct batched_chain *chain)
{
	return (const void *)(chain->words + chain->length);
}

/* What a chain is looked up by. */
struct key {
	u128 digest;
	uint64_t hash; /* of its owner too */
};

static struct key key_of(const struct batched_chain *chain)
{
	struct chain_owner owner = chain->owner;
	u128 digest = hash_digest(chain->words, chain->length * sizeof(*chain->words));

	return (struct key){ digest, (uint64_t)digest ^
					     hash_pair((uint64_t)owner.counter << 32 | owner.task,
						       (uint64_t)owner.user << 32 | owner.kernel) };
}

static void count_chain(struct distinct_chains *distinct, const struct batched_chain *chain,
			const struct key *key)
{
	struct table_probe probe = table_probe(key->hash);

	for (uint32_t at; (at = table_next(&distinct->index, &probe)) != NO_ID;) {
		struct counted_chain *known = &distinct->list.v[at];

		if (known->digest == key->digest &&
		    !memcmp(&known->owner, &chain->owner, sizeof(chain->owner))) {
			known->count += chain->count;
			known->total += MIN(chain->total, UINT64_MAX - known->total);
			return;
		}
	}
	table_insert(&distinct->index, key->hash, distinct->list.n);
	vec_add(&distinct->list,
		(struct counted_chain){ chain->owner, chain->count, chain->total, key->digest });
	chain_places_add(&distinct->places, chain->owner, chain->words, chain->length);
}

/*
 * Finding a chain takes two loads that miss the cache: its slot in the index, and then its count.
 * Chains are looked up in groups so that those misses overlap.
 */
static void count_batch(void *context, unsigned, size_t)
{
	struct distinct_chains *distinct = context;
	const struct batched_chain *chain = chain_at(&distinct->batch, 0),
				   *end = chain_at(&distinct->batch, distinct->batch.n);

	while (chain < end) {
		struct key keys[GROUP];
		size_t n = 0;

		for (const struct batched_chain *next = chain; n < GROUP && next < end;
		     next = chain_after(next), n++) {
			keys[n] = key_of(next);
			table_prefetch(&distinct->index, keys[n].hash);
		}
		for (size_t i = 0; i < n; i++) {
			uint32_t likely = table_guess(&distinct->index, keys[i].hash);

			if (likely != NO_ID) {
				prefetch(&distinct->list.v[likely].owner);
				prefetch(&distinct->list.v[likely].digest);
			}
		}
		for (size_t i = 0; i < n; i++, chain = chain_after(chain))
			count_chain(distinct, chain, &keys[i]);
	}
}

static void wait_for_counting(struct chain_counts *counts)
{
	if (counts->counting)
		parallel_finish(counts->counting);
	counts->counting = nullptr;
}

/* Only the main thread's memory has huge pages, so it sets room aside for the other. */
static void reserve(struct distinct_chains *distinct)
{
	vec_reserve(&distinct->list, MANY_CHAINS);
	table_reserve(&distinct->index, MANY_CHAINS);
	vec_reserve(&distinct->places.numbers, 16 * MANY_CHAINS);
	vec_reserve(&distinct->places.distinct.keys, MANY_CHAINS / 4);
}

/* Hand the batch over to be counted by up to @workers threads, this one included. */
static void start_counting(struct chain_counts *counts, unsigned workers)
{
	wait_for_counting(counts);
	if (!counts->distinct)
		counts->distinct = mem_zero(1, sizeof(*counts->distinct));

	struct distinct_chains *distinct = counts->distinct;
	chain_batch emptied = { distinct->batch.v, 0, distinct->batch.cap };

	if (counts->batch.n >= BATCH_WORDS)
		reserve(distinct);
	counts->size = distinct->list.n * sizeof(struct counted_chain) +
		       chain_places_size(&distinct->places);
	distinct->batch = counts->batch;
	counts->batch = emptied;
	counts->counting = parallel_start(distinct->batch.n > 0, workers, count_batch, distinct);
}

void chain_counts_add(struct chain_counts *counts, struct chain_owner owner, const uint64_t *words,
		      size_t n, uint64_t count, uint64_t period)
{
	size_t end = counts->batch.n + HEADER_WORDS + n;

	vec_reserve(&counts->batch, end + AHEAD_WORDS);
	/* The other thread has read this memory. From another chip, each store would wait. */
	for (size_t at = counts->batch.n; at < end; at += CACHE_LINE / sizeof(*words))
		prefetch_to_write(&counts->batch.v[at + AHEAD_WORDS]);

	struct batched_chain *added = chain_at(&counts->batch, counts->batch.n);

	*added = (struct batched_chain){ .owner = owner, .count = count, .length = n };
	if (ckd_mul(&added->total, count, period))
		added->total = UINT64_MAX;
	memcpy(added->words, words, n * sizeof(*words));
	counts->batch.n = end;
	if (counts->batch.n >= BATCH_WORDS)
		start_counting(counts, parallel_processors());
}

struct counted_chains chain_counts_list(struct chain_counts *counts)
{
	start_counting(counts, 1);
	wait_for_counting(counts);
	return (struct counted_chains){ counts->distinct->list.v, counts->distinct->list.n,
					&counts->distinct->places };
}

void chain_counts_free(struct chain_counts *counts)
{
	wait_for_counting(counts);
	if (counts->distinct) {
		vec_free(&counts->distinct->batch);
		vec_free(&counts->distinct->list);
		table_free(&counts->distinct->index);
		chain_places_free(&counts->distinct->places);
	}
	free(counts->distinct);
	vec_free(&counts->batch);
	*counts = (struct chain_counts){};
}
