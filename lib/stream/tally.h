/*
 * Adding equal records. Memory follows the number of distinct frames and records.
 *
 * Records are equal if their kind, unit and frames are. Where periods vary, the numbers of samples
 * are added along with the counts.
 */
#ifndef PROF_STREAM_TALLY_H
#define PROF_STREAM_TALLY_H
#include "stream/record.h"

/* The kind and unit that many entries have in common. */
struct tally_class {
	enum record_kind kind;
	struct unit unit;
};

struct tally_entry {
	count_t count;
	count_t samples;	/* as record_samples() */
	const uint32_t *frames; /* numbers in tally.frames, innermost first */
	uint32_t depth;
	uint32_t class;
};

/* A sum of records. Other modules may read facts, frames, classes and entries. */
struct tally {
	struct sink sink; /* takes records and facts */
	struct facts facts;
	VEC(struct frame) frames;
	VEC(struct tally_class) classes;
	VEC(struct tally_entry) entries;

	struct table frame_index, class_index, entry_index;
	size_t sorted_frames;	    /* how many of the first frames came in sorted order */
	uint32_t *guesses;	    /* a cache of frame numbers, indexed by a quick hash */
	VEC(uint32_t) lone_entries; /* by frame: an entry of only that frame, or NO_ID */
	uint32_t last_class;
	struct strings strings;
	struct arena arena;
	VEC(uint32_t) ids;
	VEC(struct frame) expanded;
};

void tally_init(struct tally *tally);
void tally_free(struct tally *tally);

/* Optional: make room for @n entries in all. */
void tally_reserve(struct tally *tally, size_t n);

/* A reader that meets the same frames again and again can number them once, and add by number. */
uint32_t tally_frame(struct tally *tally, const struct frame *frame);
/* Add @rec, with the rec->depth numbers in @frames in place of rec->frames. */
int tally_add(struct tally *tally, const struct record *rec, const uint32_t *frames,
	      struct error *err);

/* The entry that @rec adds to, made with a count of 0 if it is new. It lasts until the next is. */
struct tally_entry *tally_entry(struct tally *tally, const struct record *rec);

static inline enum record_kind tally_kind(const struct tally *tally,
					  const struct tally_entry *entry)
{
	return tally->classes.v[entry->class].kind;
}

static inline struct unit tally_unit(const struct tally *tally, const struct tally_entry *entry)
{
	return tally->classes.v[entry->class].unit;
}

/* Entry @index as a record, whose frames last until the next call on the tally. */
struct record tally_record(struct tally *tally, size_t index);

/* Two frames by module, address, size, function, file and line. */
int tally_frame_cmp(const void *left, const void *right);

/* Put facts, frames, classes and entries in the one fixed order. Add nothing afterwards. */
void tally_sort(struct tally *tally);

/* Feed @sink the facts, then the records, as they stand. */
int tally_emit(struct tally *tally, struct sink *sink, struct error *err);

#endif
