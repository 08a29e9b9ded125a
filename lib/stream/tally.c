#include "stream/tally.h"

/* Frames are ordered by module, address, size, function, file and line. */
static int frame_cmp(const struct frame *a, const struct frame *b)
{
	int order = str_cmp(a->module, b->module);

	order = order ? order : COMPARE(a->address, b->address);
	order = order ? order : COMPARE(a->address_kind, b->address_kind);
	order = order ? order : COMPARE(a->role, b->role);
	order = order ? order : COMPARE(a->size, b->size);
	order = order ? order : str_cmp(a->function, b->function);
	order = order ? order : str_cmp(a->file, b->file);
	return order ? order : COMPARE(a->line, b->line);
}

static struct str keep(struct tally *tally, struct str text)
{
	return text.len ? names_keep(&tally->strings, text) : STR("");
}

static uint64_t hash_more(uint64_t hash, struct str text)
{
	return text.len ? hash_bytes(text.p, text.len, hash) : hash;
}

uint32_t tally_frame(struct tally *tally, const struct frame *frame)
{
	uint64_t hash = hash_pair(frame->address, frame->size << 32 ^ frame->line);

	hash = hash_more(hash_more(hash_more(hash, frame->module), frame->function), frame->file);

	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&tally->frame_index, &probe)) != NO_ID;) {
		if (!frame_cmp(&tally->frames.v[id], frame))
			return id;
	}

	struct frame copy = *frame;

	copy.module = keep(tally, frame->module);
	copy.function = keep(tally, frame->function);
	copy.file = keep(tally, frame->file);
	table_insert(&tally->frame_index, hash, tally->frames.n);
	vec_add(&tally->frames, copy);
	return (uint32_t)(tally->frames.n - 1);
}

static int class_cmp(const struct tally_class *a, const struct tally_class *b)
{
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : unit_cmp(&a->unit, &b->unit);
}

static uint32_t class_of(struct tally *tally, const struct record *rec)
{
	struct tally_class class = { rec->kind, rec->unit };

	if (class.unit.mean)
		class.unit.mul = class.unit.div = 1;

	uint64_t hash = hash_more(hash_pair(class.unit.mul, class.unit.div), class.unit.name);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&tally->class_index, &probe)) != NO_ID;) {
		if (!class_cmp(&tally->classes.v[id], &class))
			return id;
	}
	class.unit.name = keep(tally, class.unit.name);
	table_insert(&tally->class_index, hash, tally->classes.n);
	vec_add(&tally->classes, class);
	return (uint32_t)(tally->classes.n - 1);
}

static struct tally_entry *entry_of(struct tally *tally, uint32_t class, const uint32_t *frames,
				    size_t depth)
{
	size_t size = depth * sizeof(*frames);
	uint64_t hash = hash_bytes(frames, size, class);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&tally->entry_index, &probe)) != NO_ID;) {
		struct tally_entry *entry = &tally->entries.v[id];

		if (entry->class == class && entry->depth == depth &&
		    !memcmp(entry->frames, frames, size))
			return entry;
	}
	table_insert(&tally->entry_index, hash, tally->entries.n);
	vec_add(&tally->entries,
		(struct tally_entry){
			.frames = memcpy(arena_alloc(&tally->arena, size), frames, size),
			.depth = (uint32_t)depth,
			.class = class,
		});
	return vec_last(&tally->entries);
}

int tally_add(struct tally *tally, const struct record *rec, const uint32_t *frames,
	      struct error *err)
{
	struct tally_entry *entry = entry_of(tally, class_of(tally, rec), frames, rec->depth);

	if (rec->unit.mean &&
	    __builtin_add_overflow(entry->mean_total, rec->unit.mul, &entry->mean_total))
		return count_overflow(err);
	return count_add(&entry->count, rec->count, err);
}

static const uint32_t *number_frames(struct tally *tally, const struct record *rec)
{
	vec_reserve(&tally->ids, rec->depth);
	for (size_t i = 0; i < rec->depth; i++)
		tally->ids.v[i] = tally_frame(tally, &rec->frames[i]);
	return tally->ids.v;
}

struct tally_entry *tally_entry(struct tally *tally, const struct record *rec)
{
	return entry_of(tally, class_of(tally, rec), number_frames(tally, rec), rec->depth);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct tally *tally = container_of(sink, struct tally, sink);

	return tally_add(tally, rec, number_frames(tally, rec), err);
}

static int take_note(struct sink *sink, struct str line, struct error *err)
{
	(void)err;
	names_add(&container_of(sink, struct tally, sink)->notes, line);
	return 0;
}

void tally_init(struct tally *tally)
{
	*tally = (struct tally){ .sink = { .record = take_record, .note = take_note } };
}

void tally_free(struct tally *tally)
{
	names_free(&tally->notes);
	names_free(&tally->strings);
	vec_free(&tally->frames);
	vec_free(&tally->classes);
	vec_free(&tally->entries);
	vec_free(&tally->ids);
	vec_free(&tally->expanded);
	table_free(&tally->frame_index);
	table_free(&tally->class_index);
	table_free(&tally->entry_index);
	arena_free(&tally->arena);
}

struct record tally_record(struct tally *tally, size_t index)
{
	const struct tally_entry *entry = &tally->entries.v[index];
	const struct tally_class *class = &tally->classes.v[entry->class];

	vec_reserve(&tally->expanded, entry->depth);
	for (size_t i = 0; i < entry->depth; i++)
		tally->expanded.v[i] = tally->frames.v[entry->frames[i]];

	struct record rec = { entry->count, class->unit, class->kind, tally->expanded.v,
			      entry->depth };

	if (rec.unit.mean) {
		rec.unit.mul = entry->mean_total;
		rec.unit.div = count_whole(entry->count);
	}
	return rec;
}

static int by_frame(const void *a, const void *b)
{
	return frame_cmp(a, b);
}

static int by_class(const void *a, const void *b)
{
	return class_cmp(a, b);
}

struct ranking {
	const char *items;
	size_t size;
	int (*compare)(const void *a, const void *b);
};

static int by_item(const void *a, const void *b, void *context)
{
	const struct ranking *ranking = context;

	return ranking->compare(ranking->items + *(const uint32_t *)a * ranking->size,
				ranking->items + *(const uint32_t *)b * ranking->size);
}

/* Sort @items in place. Returns each one's new position by its old one; the caller frees that. */
static uint32_t *sort_and_rank(void *items, size_t n, size_t size,
			       int (*compare)(const void *a, const void *b))
{
	uint32_t *order = mem_zero(n, sizeof(*order)), *rank = mem_zero(n, sizeof(*rank));
	char *copy = memcpy(mem_resize(NULL, n, size), items, n * size);

	for (uint32_t i = 0; i < n; i++)
		order[i] = i;
	qsort_r(order, n, sizeof(*order), by_item, &(struct ranking){ copy, size, compare });
	for (uint32_t i = 0; i < n; i++) {
		rank[order[i]] = i;
		memcpy((char *)items + i * size, copy + order[i] * size, size);
	}
	free(copy);
	free(order);
	return rank;
}

static int by_entry(const void *left, const void *right)
{
	const struct tally_entry *a = left, *b = right;

	if (a->class != b->class)
		return COMPARE(a->class, b->class);
	for (size_t i = 0; i < a->depth && i < b->depth; i++) {
		if (a->frames[i] != b->frames[i])
			return COMPARE(a->frames[i], b->frames[i]);
	}
	return COMPARE(a->depth, b->depth);
}

static int by_text(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

void tally_sort(struct tally *tally)
{
	vec_sort(&tally->notes.keys, by_text);
	if (!tally->entries.n)
		return;

	uint32_t *frame_rank =
		sort_and_rank(tally->frames.v, tally->frames.n, sizeof(struct frame), by_frame);
	uint32_t *class_rank = sort_and_rank(tally->classes.v, tally->classes.n,
					     sizeof(struct tally_class), by_class);

	vec_each(entry, &tally->entries) {
		entry->class = class_rank[entry->class];
		for (size_t i = 0; i < entry->depth; i++)
			((uint32_t *)entry->frames)[i] = frame_rank[entry->frames[i]];
	}
	vec_sort(&tally->entries, by_entry);
	free(frame_rank);
	free(class_rank);
}

int tally_emit(struct tally *tally, struct sink *sink, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < tally->notes.keys.n; i++)
		rc = sink_note(sink, tally->notes.keys.v[i], err);
	for (size_t i = 0; !rc && i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		rc = sink_record(sink, &rec, err);
	}
	return rc;
}
