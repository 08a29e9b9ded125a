/*
 * Hash tables that give keys dense numbers: 0 for the first key seen, 1 for the next. Callers keep
 * whatever belongs to a key in an array under its number. All are empty when zeroed.
 */
#ifndef PROF_BASE_TABLE_H
#define PROF_BASE_TABLE_H
#include <stdint.h>

#include "base/mem.h"
#include "base/number.h"

#define NO_ID UINT32_MAX

uint64_t hash_bytes(const void *bytes, size_t len, uint64_t seed);
/* So wide that it can stand for the bytes. */
u128 hash_digest(const void *bytes, size_t len);

/* All 64 bits are mixed. */
static inline uint64_t hash_wide(uint64_t a, uint64_t b)
{
	u128 product = (u128)(a ^ 0x9e3779b97f4a7c15) * (b ^ 0xd1b54a32d192ed03);

	return ((uint64_t)product ^ (uint64_t)(product >> 64)) * 0x9e3779b97f4a7c15;
}

static inline uint64_t hash_pair(uint64_t a, uint64_t b)
{
	return hash_wide(a, b) >> 32;
}

/* The index alone, for callers that store and compare the keys themselves. */
struct table {
	struct table_slot {
		uint32_t hash;
		uint32_t id_plus_one;
	} *slots;
	size_t size, used;
};

struct table_probe {
	size_t at;
	uint32_t hash;
};

/* Make room for @n keys. */
void table_reserve(struct table *table, size_t n);
void table_free(struct table *table);

static inline struct table_probe table_probe(uint64_t hash)
{
	return (struct table_probe){ (uint32_t)hash, (uint32_t)hash };
}

ALWAYS_INLINE void table_prefetch(const struct table *table, uint64_t hash)
{
	if (table->size)
		prefetch(&table->slots[(uint32_t)hash & (table->size - 1)]);
}

/* The first number stored under @hash, or NO_ID: nearly always that of the key. */
#define table_guess(table, hash) table_next(table, (struct table_probe[]){ table_probe(hash) })

/* The next number stored under the probe's hash, or NO_ID. */
static inline uint32_t table_next(const struct table *table, struct table_probe *probe)
{
	while (table->size) {
		struct table_slot slot = table->slots[probe->at++ & (table->size - 1)];

		if (!slot.id_plus_one || slot.hash == probe->hash)
			return slot.id_plus_one - 1;
	}
	return NO_ID;
}

void table_insert(struct table *table, uint64_t hash, size_t id);

/* Keys that are byte strings. The copies in keys.v never move, and each is followed by a NUL. */
struct strings {
	VEC(struct str) keys;
	struct table table;
	struct arena arena;
};

/* The number of @key, which is added if it is new. */
uint32_t strings_add(struct strings *strings, struct str key);
/* The number of @key, or NO_ID. */
uint32_t strings_find(const struct strings *strings, struct str key);
/* The table's own copy of @key, which is added if it is new. */
struct str strings_keep(struct strings *strings, struct str key);
void strings_free(struct strings *strings);

/* Keys that are two integers. */
struct pair {
	uint64_t a, b;
};

struct pairs {
	VEC(struct pair) keys;
	struct table table;
};

static inline uint32_t pairs_find(const struct pairs *pairs, uint64_t a, uint64_t b)
{
	struct table_probe probe = table_probe(hash_pair(a, b));
	uint32_t id;

	while ((id = table_next(&pairs->table, &probe)) != NO_ID) {
		if (pairs->keys.v[id].a == a && pairs->keys.v[id].b == b)
			break;
	}
	return id;
}

static inline uint32_t pairs_add(struct pairs *pairs, uint64_t a, uint64_t b)
{
	uint32_t id = pairs_find(pairs, a, b);

	if (id != NO_ID)
		return id;
	table_insert(&pairs->table, hash_pair(a, b), pairs->keys.n);
	vec_add(&pairs->keys, (struct pair){ a, b });
	return (uint32_t)(pairs->keys.n - 1);
}

void pairs_free(struct pairs *pairs);

#endif
