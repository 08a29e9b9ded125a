/*
 * The record, and the sink that takes records. Readers of every format feed a sink; the writer,
 * the symbolizer, the merger and the reports each are one. prof-stream(5) defines the fields.
 */
#ifndef PROF_STREAM_RECORD_H
#define PROF_STREAM_RECORD_H
#include "stream/count.h"

#define UNKNOWN_FUNCTION STR("[unknown]")

enum record_kind {
	RECORD_SAMPLE,
	RECORD_ARC,
	RECORD_BLOCK,
};

enum address_kind {
	ADDRESS_NONE,
	ADDRESS_LINKED,
	ADDRESS_OFFSET, /* into the module's file; only the binary can resolve it */
};

enum frame_role {
	FRAME_RECORDED,
	FRAME_INLINE,
	FRAME_TAIL,
	FRAME_LABEL,
};

/* Strings are escaped (base/escape.h). What is unknown is empty or 0: a zeroed frame is valid. */
struct frame {
	struct str module; /* empty for the main program */
	struct str function;
	struct str file;
	uint64_t address;
	uint64_t size; /* of a recorded frame */
	uint32_t line;
	uint8_t address_kind;
	uint8_t role;
};

struct record {
	count_t count;
	struct unit unit;
	enum record_kind kind;
	const struct frame *frames; /* innermost first */
	size_t depth;		    /* at least 1, and for an arc at least 2 */
};

static inline struct frame frame_at(struct str module, uint64_t address, uint64_t size)
{
	return (struct frame){
		.module = module, .address = address, .size = size, .address_kind = ADDRESS_LINKED
	};
}

static inline struct frame frame_label(struct str text)
{
	return (struct frame){ .function = text, .role = FRAME_LABEL };
}

/* Whether both name one function of one module. */
ALWAYS_INLINE bool frames_share_function(const struct frame *a, const struct frame *b)
{
	return a->function.len && str_eq(a->function, b->function) && str_eq(a->module, b->module);
}

/* The first frame from @from on that is not inline: the real function. NULL if there is none. */
static inline const struct frame *record_real_frame(const struct record *rec, size_t from)
{
	while (from < rec->depth && rec->frames[from].role == FRAME_INLINE)
		from++;
	return from < rec->depth && rec->frames[from].role != FRAME_LABEL ? &rec->frames[from]
									  : NULL;
}

/* The record's label; empty if it has none. */
static inline struct str record_label(const struct record *rec)
{
	const struct frame *last = &rec->frames[rec->depth - 1];

	return last->role == FRAME_LABEL ? last->function : (struct str){ 0 };
}

/* Whether two or more of the frames were recorded. */
static inline bool record_has_stack(const struct record *rec)
{
	size_t recorded = 0;

	for (size_t i = 0; i < rec->depth && recorded < 2; i++)
		recorded += rec->frames[i].role == FRAME_RECORDED;
	return recorded == 2;
}

#define RECORD_BATCH 32

struct counters;

/* What a sink is given lasts only for the call. Each function returns 0, or -1 to stop the feed. */
struct sink {
	int (*record)(struct sink *sink, const struct record *rec, struct error *err);
	/* A line that starts with '#', without its newline. NULL ignores them. */
	int (*note)(struct sink *sink, struct str line, struct error *err);
	/* A short cut for a whole gmon file. If NULL, counters_emit() makes notes and records. */
	int (*counters)(struct sink *sink, const struct counters *counters, struct error *err);
	/*
	 * Optional: the same as `record` for each of @n, RECORD_BATCH at most. A sink with large
	 * tables can prefetch for all of them at once, and so not wait for memory one record at a
	 * time.
	 */
	int (*records)(struct sink *sink, const struct record *records, size_t n,
		       struct error *err);
};

static inline int sink_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return sink->record(sink, rec, err);
}

static inline int sink_records(struct sink *sink, const struct record *records, size_t n,
			       struct error *err)
{
	if (sink->records)
		return sink->records(sink, records, n, err);
	for (size_t i = 0; i < n; i++) {
		if (sink_record(sink, &records[i], err) < 0)
			return -1;
	}
	return 0;
}

static inline int sink_note(struct sink *sink, struct str line, struct error *err)
{
	return sink->note ? sink->note(sink, line, err) : 0;
}

#endif
