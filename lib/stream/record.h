/*
 * The record, and the sink that takes records. Readers of every format feed a sink; the writer,
 * the symbolizer, the merger and the reports each are one. prof-stream(5) defines the fields.
 */
#ifndef PROF_STREAM_RECORD_H
#define PROF_STREAM_RECORD_H
#include "stream/facts.h"

#define KERNEL_MODULE STR("[kernel]")
#define UNKNOWN_FUNCTION STR("[unknown]")
/* The function of the outermost frame of a stack that is known to be incomplete. */
#define TRUNCATED_FUNCTION STR("[truncated]")

enum record_kind {
	RECORD_SAMPLE,
	RECORD_ARC,
	RECORD_BLOCK,
};

enum address_kind : uint8_t {
	ADDRESS_NONE,
	ADDRESS_LINKED,
	ADDRESS_OFFSET, /* from the frame's anchor; only the binary can resolve it */
};

/* The anchor for a module's first executable segment, rounded down to its alignment. */
#define ANCHOR_SEGMENT STR("segment")

enum frame_role : uint8_t {
	FRAME_RECORDED,
	FRAME_INLINE,
	FRAME_TAIL,
	FRAME_LABEL, /* `module` is its key and `function` its value */
};

/* Strings are escaped (base/escape.h). What is unknown is empty or 0: a zeroed frame is valid. */
struct frame {
	struct str module; /* empty for the main program */
	struct str function;
	struct str file;
	/*
	 * What an ADDRESS_OFFSET counts from: the start of the module's file if it is empty, or
	 * ANCHOR_SEGMENT, or a symbol such as "_text". It means nothing for other addresses.
	 */
	struct str anchor;
	uint64_t address;
	uint64_t size; /* of a recorded frame */
	uint32_t line;
	enum address_kind address_kind;
	enum frame_role role;
};

struct record {
	count_t count;
	struct unit unit;
	enum record_kind kind;
	const struct frame *frames; /* innermost first, and then any labels */
	size_t depth;		    /* at least 1, and for an arc at least 2 */
	count_t samples;	    /* only if unit.varying; see record_samples() */
	/*
	 * At least this many outermost frames equal those of the record before it in its batch.
	 * Sorted stacks share most of their callers. Whoever builds a batch must set it; 0 is
	 * always right.
	 */
	size_t shared;
};

static inline struct frame frame_at(struct str module, uint64_t address, uint64_t size)
{
	return (struct frame){
		.module = module, .address = address, .size = size, .address_kind = ADDRESS_LINKED
	};
}

static inline struct str frame_anchor(const struct frame *frame)
{
	return frame->address_kind == ADDRESS_OFFSET ? frame->anchor : STR("");
}

/* A label that the user asked for. A flame graph has such labels as its roots. */
static inline struct frame frame_label(struct str key, struct str value)
{
	return (struct frame){ .module = key, .function = value, .role = FRAME_LABEL };
}

/* A label that came with the profile, such as a pprof tag. Reports use it only on request. */
static inline struct frame frame_tag(struct str key, struct str value)
{
	return (struct frame){
		.module = key, .function = value, .file = STR("tag"), .role = FRAME_LABEL
	};
}

static inline bool label_is_tag(const struct frame *label)
{
	return label->file.len;
}

/* Whether both name one function of one module. */
ALWAYS_INLINE bool frames_share_function(const struct frame *a, const struct frame *b)
{
	return a->function.len && str_eq(a->function, b->function) && str_eq(a->module, b->module);
}

/* The first frame from @from on that is not inline: the real function. Null if there is none. */
static inline const struct frame *record_real_frame(const struct record *rec, size_t from)
{
	while (from < rec->depth && rec->frames[from].role == FRAME_INLINE)
		from++;
	return from < rec->depth && rec->frames[from].role != FRAME_LABEL ? &rec->frames[from]
									  : nullptr;
}

/* How many frames come before the labels. */
static inline size_t record_code_depth(const struct record *rec)
{
	size_t depth = rec->depth;

	while (depth && rec->frames[depth - 1].role == FRAME_LABEL)
		depth--;
	return depth;
}

/* The record's label that has @key, or null. The labels of version 1 have the empty key. */
static inline const struct frame *record_label(const struct record *rec, struct str key)
{
	for (size_t i = record_code_depth(rec); i < rec->depth; i++) {
		if (str_eq(rec->frames[i].module, key))
			return &rec->frames[i];
	}
	return nullptr;
}

/* Whether two or more of the frames were recorded. */
static inline bool record_has_stack(const struct record *rec)
{
	size_t recorded = 0;

	for (size_t i = 0; i < rec->depth && recorded < 2; i++)
		recorded += rec->frames[i].role == FRAME_RECORDED;
	return recorded == 2;
}

/* How many samples the record stands for, if unit_has_sample_count(). Otherwise its count. */
static inline count_t record_samples(const struct record *rec)
{
	return rec->unit.varying ? rec->samples : rec->count;
}

/*
 * @rec with only @count of its count, and the same share of its samples. *@given is the sum of the
 * parts so far, and starts at 0. Parts that add up to the count add up to the samples exactly.
 */
static inline struct record record_part(const struct record *rec, count_t count, count_t *given)
{
	struct record part = *rec;

	part.count = count;
	if (rec->unit.varying && count != rec->count)
		part.samples = part_of(rec->samples, *given + count, rec->count) -
			       part_of(rec->samples, *given, rec->count);
	*given += count;
	return part;
}

/*
 * How many outermost frames @rec shares with @done, the last record that a sink dealt with. That
 * may be null.
 */
static inline size_t record_shared_frames(const struct record *rec, const struct record *done)
{
	return done && done + 1 == rec ? rec->shared : 0;
}

/* With fewer frames, sharing costs more than it saves. */
#define FRAMES_WORTH_SHARING 4

#define RECORD_BATCH 32

struct counters;

/* What a sink is given lasts only for the call. Each function returns 0, or -1 to stop the feed. */
struct sink {
	/* A sink has one of these two. The second takes a batch of RECORD_BATCH at most. */
	int (*record)(struct sink *sink, const struct record *rec, struct error *err);
	int (*records)(struct sink *sink, const struct record *records, size_t n,
		       struct error *err);
	/* What a '#' line says. If this is null, facts go on to `next`. */
	int (*fact)(struct sink *sink, const struct fact *fact, struct error *err);
	/* Optional: a whole gmon file at once. If null, counters_emit() makes facts and records. */
	int (*counters)(struct sink *sink, const struct counters *counters, struct error *err);
	/* The sink that this one stands in front of, or null. */
	struct sink *next;
};

static inline int sink_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return sink->records ? sink->records(sink, rec, 1, err) : sink->record(sink, rec, err);
}

static inline int sink_records(struct sink *sink, const struct record *records, size_t n,
			       struct error *err)
{
	if (sink->records)
		return sink->records(sink, records, n, err);
	for (size_t i = 0; i < n; i++) {
		if (sink->record(sink, &records[i], err) < 0)
			return -1;
	}
	return 0;
}

static inline int sink_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	while (sink && !sink->fact)
		sink = sink->next;
	return sink ? sink->fact(sink, fact, err) : 0;
}

static inline int sink_module(struct sink *sink, const struct module_facts *module,
			      struct error *err)
{
	return sink_fact(sink, &(struct fact){ .kind = FACT_MODULE, .module = *module }, err);
}

static inline int sink_histogram(struct sink *sink, const struct histogram *hist, struct error *err)
{
	return sink_fact(sink, &(struct fact){ .kind = FACT_HISTOGRAM, .histogram = *hist }, err);
}

static inline int sink_facts(struct sink *sink, const struct facts *facts, struct error *err)
{
	vec_each(fact, &facts->list) {
		if (sink_fact(sink, fact, err) < 0)
			return -1;
	}
	return 0;
}

#endif
