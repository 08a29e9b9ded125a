#include "stream/tally.h"

enum {

	GUESSES = 1 << 14,
};

/* The tally keeps one copy of each string, so equal ones mostly have one address. */
static int kept_cmp(struct str a, struct str b)
{
	return a.p == b.p && a.len == b.len ? 0 : str_cmp(a, b);
}

int tally_frame_cmp(const void *left, const void *right)
{
	const struct frame *a = left, *b = right;
	int order = kept_cmp(a->module, b->module);

	order = order ? order : COMPARE(a->address, b->address);
	order = order ? order : COMPARE(a->address_kind, b->address_kind);
	order = order ? order : kept_cmp(frame_anchor(a), frame_anchor(b));
	order = order ? order : COMPARE(a->role, b->role);
	order = order ? order : COMPARE(a->size, b->size);
	order = order ? order : kept_cmp(a->function, b->function);
	order = order ? order : kept_cmp(a->file, b->file);
	return order ? order : COMPARE(a->line, b->line);
}

static inline bool frame_eq(const struct frame *a, const struct frame *b)
{
	return a->address == b->address && a->size == b->size && a->line == b->line &&
	       a->address_kind == b->address_kind && a->role == b->role &&
	       str_eq(a->function, b->function) && str_eq(a->module, b->module) &&
	       str_eq(a->file, b->file) && str_eq(frame_anchor(a), frame_anchor(b));
}

/* The tally's own copy of @text. @likely is a copy that it has, and often the right one. */
static inline struct str keep(struct tally *tally, struct str text, struct str likely)
{
	if (!text.len)
		return STR("");
	return str_eq(text, likely) ? likely : strings_keep(&tally->strings, text);
}

static uint64_t hash_more(uint64_t hash, struct str text)
{
	return text.len ? hash_bytes(text.p, text.len, hash) : hash;
}

static uint32_t add_frame(struct tally *tally, const struct frame *frame)
{
	vec_add(&tally->frames, *frame);
	vec_add(&tally->lone_entries, NO_ID);

	struct frame *copy = vec_last(&tally->frames);
	const struct frame *before = tally->frames.n > 1 ? copy - 1 : &(struct frame){};

	copy->module = keep(tally, frame->module, before->module);
	copy->function = keep(tally, frame->function, before->function);
	copy->file = keep(tally, frame->file, before->file);
	copy->anchor = keep(tally, frame_anchor(frame), before->anchor);
	return (uint32_t)(tally->frames.n - 1);
}

/*
 * The frames of a histogram or a merged stream come in sorted order. While they do, each must be
 * new, so it is added without hashing. Such a frame enters the index if it is asked for again.
 */
uint32_t tally_frame(struct tally *tally, const struct frame *frame)
{
	if (tally->sorted_frames == tally->frames.n &&
	    (!tally->frames.n || tally_frame_cmp(vec_last(&tally->frames), frame) < 0)) {
		tally->sorted_frames++;
		return add_frame(tally, frame);
	}

	uint64_t hash = hash_pair(frame->address, frame->size << 32 ^ frame->line);

	hash = hash_more(hash_more(hash_more(hash, frame->module), frame->function), frame->file);

	struct table_probe probe = table_probe(hash);
	uint32_t id;

	while ((id = table_next(&tally->frame_index, &probe)) != NO_ID) {
		if (frame_eq(&tally->frames.v[id], frame))
			return id;
	}

	const struct frame *known = bsearch(frame, tally->frames.v, tally->sorted_frames,
					    sizeof(*frame), tally_frame_cmp);

	id = known ? (uint32_t)(known - tally->frames.v) : add_frame(tally, frame);
	table_insert(&tally->frame_index, hash, id);
	return id;
}

/* Of the address, and of the end of the name, where a bounded one has its hash. */
static uint64_t quick_hash(const struct frame *frame)
{
	struct str name = frame->function;
	uint64_t end = 0;

	if (name.len >= sizeof(end))
		memcpy(&end, name.p + name.len - sizeof(end), sizeof(end));
	else
		put_str((char *)&end, name);
	return hash_pair(frame->address, end + name.len);
}

/* Stacks meet the same frames again and again, so try a cache before hashing whole names. */
static uint32_t find_frame_again(struct tally *tally, const struct frame *frame)
{
	if (!tally->frames.n)
		return tally_frame(tally, frame);
	if (!tally->guesses)
		tally->guesses = mem_zero(GUESSES, sizeof(*tally->guesses));

	uint32_t *guess = &tally->guesses[quick_hash(frame) % GUESSES];

	if (!frame_eq(&tally->frames.v[*guess], frame))
		*guess = tally_frame(tally, frame);
	return *guess;
}

static inline bool class_has(const struct tally_class *class, const struct record *rec)
{
	const struct unit *a = &class->unit, *b = &rec->unit;

	return class->kind == rec->kind && a->varying == b->varying && str_eq(a->name, b->name) &&
	       a->mul == b->mul && a->div == b->div;
}

static uint32_t find_class(struct tally *tally, const struct record *rec)
{
	struct tally_class class = { rec->kind, rec->unit };

	uint64_t hash = hash_more(hash_pair(class.unit.mul, class.unit.div), class.unit.name);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&tally->class_index, &probe)) != NO_ID;) {
		if (class_has(&tally->classes.v[id], rec))
			return id;
	}
	class.unit.name = strings_keep(&tally->strings, class.unit.name);
	table_insert(&tally->class_index, hash, tally->classes.n);
	vec_add(&tally->classes, class);
	return (uint32_t)(tally->classes.n - 1);
}

static uint32_t add_entry(struct tally *tally, uint32_t class, const uint32_t *frames, size_t depth)
{
	size_t size = depth * sizeof(*frames);

	vec_add(&tally->entries,
		(struct tally_entry){
			.frames = memcpy(arena_alloc(&tally->arena, size), frames, size),
			.depth = (uint32_t)depth,
			.class = class,
		});
	return (uint32_t)(tally->entries.n - 1);
}

static uint32_t find_entry(struct tally *tally, uint32_t class, const uint32_t *frames,
			   size_t depth)
{
	if (depth == 1) {
		uint32_t *lone = &tally->lone_entries.v[frames[0]];

		if (*lone == NO_ID)
			*lone = add_entry(tally, class, frames, depth);
		if (tally->entries.v[*lone].class == class)
			return *lone;
	}

	size_t size = depth * sizeof(*frames);
	uint64_t hash = hash_bytes(frames, size, class);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&tally->entry_index, &probe)) != NO_ID;) {
		const struct tally_entry *entry = &tally->entries.v[id];

		if (entry->class == class && entry->depth == depth &&
		    !memcmp(entry->frames, frames, size))
			return id;
	}
	table_insert(&tally->entry_index, hash, tally->entries.n);
	return add_entry(tally, class, frames, depth);
}

static struct tally_entry *entry_of(struct tally *tally, const struct record *rec,
				    const uint32_t *frames)
{
	if (!tally->classes.n || !class_has(&tally->classes.v[tally->last_class], rec))
		tally->last_class = find_class(tally, rec);

	uint32_t id = find_entry(tally, tally->last_class, frames, rec->depth);

	return &tally->entries.v[id];
}

int tally_add(struct tally *tally, const struct record *rec, const uint32_t *frames,
	      struct error *err)
{
	struct tally_entry *entry = entry_of(tally, rec, frames);

	if (count_add(&entry->samples, record_samples(rec), err) < 0)
		return -1;
	return count_add(&entry->count, rec->count, err);
}

/* Fill tally->ids for @rec. Its @shared outermost frames are those of the record before. */
static const uint32_t *number_frames(struct tally *tally, const struct record *rec, size_t shared)
{
	size_t own = rec->depth - shared;
	bool is_stack = rec->depth > 1 && rec->kind == RECORD_SAMPLE;

	vec_reserve(&tally->ids, rec->depth);
	if (shared)
		memmove(tally->ids.v + own, tally->ids.v + tally->ids.n - shared,
			shared * sizeof(uint32_t));
	for (size_t i = 0; i < own; i++)
		tally->ids.v[i] =
			(is_stack ? find_frame_again : tally_frame)(tally, &rec->frames[i]);
	tally->ids.n = rec->depth;
	return tally->ids.v;
}

struct tally_entry *tally_entry(struct tally *tally, const struct record *rec)
{
	return entry_of(tally, rec, number_frames(tally, rec, 0));
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct tally *tally = container_of(sink, struct tally, sink);

	for (const struct record *rec = records; rec < records + n; rec++) {
		size_t shared = rec > records ? rec->shared : 0;

		if (tally_add(tally, rec, number_frames(tally, rec, shared), err) < 0)
			return -1;
	}
	return 0;
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *)
{
	facts_add(&container_of(sink, struct tally, sink)->facts, fact);
	return 0;
}

void tally_init(struct tally *tally)
{
	*tally = (struct tally){ .sink = { .records = take_records, .fact = take_fact } };
}

void tally_reserve(struct tally *tally, size_t n)
{
	vec_reserve(&tally->entries, n);
	table_reserve(&tally->entry_index, n);
}

void tally_free(struct tally *tally)
{
	facts_free(&tally->facts);
	strings_free(&tally->strings);
	vec_free(&tally->frames);
	vec_free(&tally->classes);
	vec_free(&tally->entries);
	vec_free(&tally->lone_entries);
	free(tally->guesses);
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
	const struct frame *frames = &tally->frames.v[entry->frames[0]];

	if (entry->depth > 1) {
		vec_reserve(&tally->expanded, entry->depth);
		for (size_t i = 0; i < entry->depth; i++)
			tally->expanded.v[i] = tally->frames.v[entry->frames[i]];
		frames = tally->expanded.v;
	}
	return (struct record){ entry->count,
				tally_unit(tally, entry),
				tally_kind(tally, entry),
				frames,
				entry->depth,
				entry->samples,
				0 };
}

int tally_emit(struct tally *tally, struct sink *sink, struct error *err)
{
	int rc = sink_facts(sink, &tally->facts, err);

	for (size_t i = 0; !rc && i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		rc = sink_record(sink, &rec, err);
	}
	return rc;
}
