#include "base/table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#define SMALL_TABLE (1 << 14)

uint64_t hash_bytes(const void *bytes, size_t len, uint64_t seed)
{
	return XXH3_64bits(bytes, len) + seed * 0x9e3779b97f4a7c15;
}

u128 hash_digest(const void *bytes, size_t len)
{
	XXH128_hash_t hash = XXH3_128bits(bytes, len);

	return (u128)hash.high64 << 64 | hash.low64;
}

static void put_slot(struct table *table, struct table_slot slot)
{
	size_t at = slot.hash;

	while (table->slots[at & (table->size - 1)].id_plus_one)
		at++;
	table->slots[at & (table->size - 1)] = slot;
}

void table_reserve(struct table *table, size_t n)
{
	struct table old = *table;

	if (2 * n <= old.size)
		return;
	if (n >= NO_ID / 2)
		out_of_memory();
	/* While memory is no concern, grow in larger steps, as each one moves every key. */
	for (table->size = 64; table->size < 2 * n;)
		table->size *= table->size < SMALL_TABLE ? 4 : 2;
	table->slots = mem_zero(table->size, sizeof(*table->slots));
	for (size_t i = 0; i < old.size; i++) {
		if (old.slots[i].id_plus_one)
			put_slot(table, old.slots[i]);
	}
	free(old.slots);
}

void table_insert(struct table *table, uint64_t hash, size_t id)
{
	table_reserve(table, ++table->used);
	put_slot(table, (struct table_slot){ (uint32_t)hash, (uint32_t)id + 1 });
}

void table_free(struct table *table)
{
	free(table->slots);
	*table = (struct table){};
}

static uint32_t find_hashed(const struct strings *strings, struct str key, uint64_t hash)
{
	struct table_probe probe = table_probe(hash);
	uint32_t id;

	while ((id = table_next(&strings->table, &probe)) != NO_ID) {
		if (str_eq(strings->keys.v[id], key))
			break;
	}
	return id;
}

uint32_t strings_find(const struct strings *strings, struct str key)
{
	return find_hashed(strings, key, hash_bytes(key.p, key.len, 0));
}

uint32_t strings_add(struct strings *strings, struct str key)
{
	uint64_t hash = hash_bytes(key.p, key.len, 0);
	uint32_t id = find_hashed(strings, key, hash);

	if (id != NO_ID)
		return id;
	table_insert(&strings->table, hash, strings->keys.n);
	vec_add(&strings->keys, arena_copy(&strings->arena, key));
	return (uint32_t)(strings->keys.n - 1);
}

struct str strings_keep(struct strings *strings, struct str key)
{
	uint32_t id = strings_add(strings, key);

	return strings->keys.v[id];
}

void strings_free(struct strings *strings)
{
	vec_free(&strings->keys);
	table_free(&strings->table);
	arena_free(&strings->arena);
}

void pairs_free(struct pairs *pairs)
{
	vec_free(&pairs->keys);
	table_free(&pairs->table);
}
