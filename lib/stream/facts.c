#include "stream/facts.h"

#include <strings.h>

/* The members of a fact, so that every kind is copied, hashed and compared in one way. */
struct members {
	struct str *strings[7]; /* ended by null */
	uint64_t numbers[8];
};

static struct members members_of(struct fact *fact)
{
	struct module_facts *module = &fact->module;
	struct histogram *hist = &fact->histogram;

	switch (fact->kind) {
	case FACT_MODULE:
		return (struct members){ { &module->path, &module->build_id, &module->binary,
					   &module->source, &module->release, &module->base },
					 { module->pointer, module->pointer && module->big_endian,
					   module->mtime } };
	case FACT_HISTOGRAM:
		return (struct members){ { &hist->module, &hist->unit.name },
					 { hist->low, hist->high, hist->bins, hist->unit.mul,
					   hist->unit.div, hist->scale, hist->origin,
					   hist->whole_text | (unsigned)hist->rebinned << 1 } };
	case FACT_NAME:
		return (struct members){ .strings = { &fact->name.hash, &fact->name.text } };
	case FACT_DEFAULT_UNIT:
		return (struct members){ .strings = { &fact->default_unit } };
	default:
		return (struct members){ .strings = { &fact->remark } };
	}
}

struct fact fact_copy(const struct fact *fact, struct arena *arena)
{
	struct fact copy = *fact;
	struct members members = members_of(&copy);

	for (struct str **text = members.strings; *text; text++)
		**text = arena_copy(arena, **text);
	return copy;
}

size_t fact_text_size(const struct fact *fact)
{
	struct members members = members_of((struct fact *)fact);
	size_t size = 0;

	for (struct str **text = members.strings; *text; text++)
		size += (*text)->len;
	return size;
}

static int fact_cmp(const void *left, const void *right)
{
	struct members a = members_of((struct fact *)left), b = members_of((struct fact *)right);
	int order = COMPARE(((const struct fact *)left)->kind, ((const struct fact *)right)->kind);

	for (size_t i = 0; !order && a.strings[i] && b.strings[i]; i++)
		order = str_cmp(*a.strings[i], *b.strings[i]);
	for (size_t i = 0; !order && i < ARRAY_SIZE(a.numbers); i++)
		order = COMPARE(a.numbers[i], b.numbers[i]);
	return order;
}

static uint64_t fact_hash(const struct fact *fact)
{
	struct members members = members_of((struct fact *)fact);
	uint64_t hash = hash_bytes(members.numbers, sizeof(members.numbers), fact->kind);

	for (struct str **text = members.strings; *text; text++)
		hash = hash_bytes((*text)->p, (*text)->len, hash);
	return hash;
}

bool facts_add(struct facts *facts, const struct fact *fact)
{
	uint64_t hash = fact_hash(fact);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&facts->index, &probe)) != NO_ID;) {
		if (!fact_cmp(&facts->list.v[id], fact))
			return false;
	}
	table_insert(&facts->index, hash, facts->list.n);
	vec_add(&facts->list, fact_copy(fact, &facts->arena));
	return true;
}

void facts_sort(struct facts *facts)
{
	vec_sort(&facts->list, fact_cmp);
}

void facts_free(struct facts *facts)
{
	vec_free(&facts->list);
	table_free(&facts->index);
	arena_free(&facts->arena);
}

struct str build_id_text(struct arena *arena, const uint8_t *id, size_t len)
{
	char *text = arena_alloc(arena, 2 * len);

	for (size_t i = 0; i < 2 * len; i++)
		text[i] = "0123456789abcdef"[id[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return (struct str){ text, 2 * len };
}

static bool can_compare(struct str a, struct str b)
{
	return a.len && b.len && !linker_build_id(a).len == !linker_build_id(b).len;
}

bool build_ids_differ(struct str a, struct str b)
{
	return can_compare(a, b) && strncasecmp(a.p, b.p, MIN(a.len, b.len)) != 0;
}

bool build_ids_match(struct str a, struct str b)
{
	return can_compare(a, b) && !build_ids_differ(a, b);
}
