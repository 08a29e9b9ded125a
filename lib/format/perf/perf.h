/*
 * The reader of perf.data, whose parts share this header.
 *
 * perf writes the records of each processor in batches, so a file is not in time order. A record
 * takes these steps:
 *
 *	file.c		reads the header and the events (events.c), and the features (features.c)
 *	source.c	finds the record in a file or a pipe, and decompresses it
 *	queue.c		holds it until no earlier record can come
 *	sideband.c	applies a record that is about processes and their mappings, or
 *	sample.c	parses a sample, whose call chain stack.c completes
 *
 * A function that takes a cursor leaves `overrun` set in it if the data is too short.
 */
#ifndef PROF_FORMAT_PERF_PERF_H
#define PROF_FORMAT_PERF_PERF_H
#include "base/cursor.h"
#include "base/sort.h"
#include "format/common/chains.h"

/* Record types. The kernel writes those below RECORD_ATTR, and perf adds the others. */
enum {
	RECORD_MMAP = 1,
	RECORD_LOST = 2,
	RECORD_COMM = 3,
	RECORD_FORK = 7,
	RECORD_PERF_SAMPLE = 9,
	RECORD_MMAP2 = 10,
	RECORD_LOST_SAMPLES = 13,
	RECORD_KSYMBOL = 17,
	RECORD_CALLCHAIN_DEFERRED = 22,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_FINISHED_ROUND = 68,
	RECORD_AUXTRACE = 71,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED2 = 83,
};

/* The low bits of a record's `misc` say what the processor was running. */
enum {
	MODE_MASK = 7,
	MODE_KERNEL = 1,
	MODE_USER = 2,
	MODE_HYPERVISOR = 3,
};

/* Bits of an event's sample_type: the fields that its samples have. */
enum {
	SAMPLE_IP = 1 << 0,
	SAMPLE_TID = 1 << 1,
	SAMPLE_TIME = 1 << 2,
	SAMPLE_ADDR = 1 << 3,
	SAMPLE_READ = 1 << 4,
	SAMPLE_CALLCHAIN = 1 << 5,
	SAMPLE_ID = 1 << 6,
	SAMPLE_CPU = 1 << 7,
	SAMPLE_PERIOD = 1 << 8,
	SAMPLE_STREAM_ID = 1 << 9,
	SAMPLE_RAW = 1 << 10,
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_REGS_USER = 1 << 12,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_IDENTIFIER = 1 << 16,
};

/* Bits of an event's branch_sample_type. */
enum {
	BRANCH_CALL_STACK = 1 << 11,
	BRANCH_HW_INDEX = 1 << 17,
	BRANCH_COUNTERS = 1 << 19,
};

/* The optional parts of a recording that matter here. */
enum {
	FEATURE_BUILD_ID = 2,
	FEATURE_HOSTNAME = 3,
	FEATURE_RELEASE = 4,
	FEATURE_ARCH = 6,
	FEATURE_EVENT_NAMES = 12,
	FEATURE_DIRECTORY = 24,
	FEATURE_CPU_CAPABILITIES = 28,
};

enum {
	RECORD_HEADER_SIZE = 8,
	BUILD_ID_MAX = 20,
	BRANCH_WORDS = 3, /* in an entry of the last branch record: from, to and flags */
};

/* perf adds up off-CPU time, and writes the sums at the end with times from this one on. */
#define OFF_CPU_TIME (UINT64_MAX << 32)

struct perf_record {
	uint32_t type;
	unsigned misc;
	struct str bytes;   /* with the header */
	struct cursor body; /* after the header */
};

/* Where the user part of an event's stacks comes from. */
enum perf_stacks {
	STACKS_CHAIN,	       /* the kernel followed frame pointers, if it was asked to */
	STACKS_CHAIN_AND_REGS, /* the same, and on AArch64 the link register has a leaf's caller */
	STACKS_DWARF,	       /* a copy of the registers and the stack must be unwound */
	STACKS_LBR,	       /* the processor's last branch record holds the calls */
};

/* What matters here of a perf_event_attr. */
struct perf_event {
	struct str name;
	uint32_t type;
	uint64_t config, period, sample_type, read_format, branch_sample_type;
	uint64_t user_registers; /* a bit for each that a sample has */
	unsigned max_stack;	 /* the kernel stops a chain after so many addresses */
	enum perf_stacks stacks;
	bool inherit;
	bool sample_id_all; /* other records end in some of a sample's fields */
};

/* 64-bit words, still in the file's bytes. */
struct perf_words {
	const uint8_t *bytes;
	size_t n;
	bool big_endian;
};

/* The fields of a sample. */
struct perf_sample {
	const struct perf_event *event;
	uint64_t context; /* the chain marker for `ip` */
	uint64_t ip, time, period;
	uint32_t pid, tid;
	struct cursor group; /* the counters of the event's group */
	struct perf_words chain;
	struct perf_words branches; /* set only for STACKS_LBR */
	/* Not set for STACKS_CHAIN. */
	struct perf_words registers;
	bool is_32_bit;
	struct str stack;
};

struct perf {
	struct collector collector;
	struct chains chains;
	const struct stat *status; /* of the input */
	bool big_endian;
	struct str mapped; /* the whole file, unless it is read as a stream */

	/* events.c */
	VEC(struct perf_event) events;
	struct pairs ids;
	VEC(uint32_t) id_events;

	/* features.c */
	bool has_features;  /* they have been read, or come before the samples */
	bool is_unfinished; /* perf was killed before it wrote them, or the file was cut */
	struct str hostname, release, arch;
	uint64_t lbr_depth;

	/* queue.c */
	/* The key of each is a time, and the item is a pointer to a record. */
	VEC(struct keyed) queue, spare_queue;
	uint64_t latest; /* the greatest time so far */

	/* sideband.c */
	uint64_t lost_records, lost_samples;

	/* sample.c */
	bool has_samples, has_aux;
	struct pairs group_counters; /* by id and thread */
	VEC(uint64_t) group_values;

	/* stack.c */
	struct chain chain;
	VEC(uint32_t) unwinder_modules; /* by module: the unwinder's number plus 1, or 0 */

	/* deferred.c */
	VEC(struct waiting_sample) waiting;
	size_t unmatched; /* how many of them the last match left over */
	struct pairs cookies;
	VEC(struct chain) user_chains;
};

/* Returns 1 and steps over the record that starts @cur; 0 if it is not whole, or -1 if damaged. */
static inline int perf_take_record(struct cursor *cur, struct perf_record *record)
{
	if (cursor_left(cur) < RECORD_HEADER_SIZE)
		return 0;

	const uint8_t *header = cur->data + cur->at;
	size_t size = load_uint(header + 6, 2, cur->big_endian);

	record->type = (uint32_t)load_uint(header, 4, cur->big_endian);
	record->misc = (unsigned)load_uint(header + 4, 2, cur->big_endian);
	if (size < RECORD_HEADER_SIZE || record->type > UINT8_MAX)
		return -1;
	if (size > cursor_left(cur))
		return 0;
	record->bytes = (struct str){ (const char *)header, size };
	record->body = cursor_part(cur, size);
	record->body.at += RECORD_HEADER_SIZE;
	return 1;
}

/* The word that lies @at bytes ahead, or 0. */
static inline uint64_t perf_peek(const struct cursor *cur, size_t at)
{
	bool fits = at < cursor_left(cur) && cursor_left(cur) - at >= 8;

	return fits ? load_uint(cur->data + cur->at + at, 8, cur->big_endian) : 0;
}

static inline struct perf_words perf_take_words(struct cursor *cur, uint64_t n)
{
	const uint8_t *bytes = cursor_take(cur, MIN(n, UINT32_MAX) * 8);

	return (struct perf_words){ bytes, bytes ? n : 0, cur->big_endian };
}

static inline uint64_t perf_word(const struct perf_words *words, size_t index)
{
	return load_uint(words->bytes + 8 * index, 8, words->big_endian);
}

/* How many bytes the 8-byte @fields take in a sample of @event, which may lack some. */
static inline size_t perf_fields_size(const struct perf_event *event, uint64_t fields)
{
	size_t size = 0;

	for (fields &= event->sample_type; fields; fields &= fields - 1)
		size += 8;
	return size;
}

/* events.c */

/* Add the event that @attr describes. Its ids, one for each processor or thread, fill @ids. */
void perf_add_event(struct perf *perf, struct cursor *attr, struct cursor ids);
/* The number of the event that has @id, or NO_ID. */
uint32_t perf_event_by_id(const struct perf *perf, uint64_t id);
void perf_name_event(struct perf *perf, uint32_t event, struct str name);
/* Whether the samples of some event cannot be read without the features. */
bool perf_needs_features(const struct perf *perf);
/* Add any new events to the collector, under their present names. */
void perf_declare_events(struct perf *perf);

/* features.c */

/* Features that do not matter here are passed over. */
void perf_read_feature(struct perf *perf, uint64_t feature, struct cursor *cur);
/* @record is an entry of the table of build ids. */
void perf_read_build_id(struct perf *perf, struct perf_record *record);

/* queue.c */

/* The time by which @record, one of the kernel's, is sorted. 0 if it has none. */
uint64_t perf_record_time(const struct perf *perf, const struct perf_record *record);
/* Queue @record, which lies at @place in the file @path. It is copied unless it is mapped. */
void perf_enqueue(struct perf *perf, const struct perf_record *record, const char *path,
		  uint64_t place);
/* Handle the queued records up to the time @limit, in order. A damaged one does not stop that. */
int perf_flush(struct perf *perf, uint64_t limit, struct error *err);
void perf_free_queue(struct perf *perf);

/* sideband.c */

/* Cut the trailing sample_id fields off a side-band record, and return their time. */
uint64_t perf_take_sample_id(const struct perf *perf, struct cursor *cur);
void perf_read_sideband(struct perf *perf, struct perf_record *record);

/* modules.c */

/* What a MMAP2 record says of a file that it has no build id for. */
struct perf_inode {
	uint64_t device, number, generation;
};

/* The mapping of @path that process @pid has at @start, from @offset in the file. */
struct module_mapping perf_mapping(struct perf *perf, uint32_t pid, uint64_t start, uint64_t offset,
				   struct str path, struct str build_id);
/* If @module has no build id, set its mtime so that a later build is not taken for it. */
void perf_date_module(struct perf *perf, uint32_t module, const struct perf_inode *inode);
/* Complete the facts of @module from the features, and return them. */
const struct module_facts *perf_module_facts(struct perf *perf, uint32_t module);

/* sample.c */

/* The number of the event that the sample in @cur belongs to, or NO_ID. */
uint32_t perf_sample_event(const struct perf *perf, const struct cursor *cur);
/* Returns what is wrong with the sample, or null. */
const char *perf_read_sample(struct perf *perf, struct perf_record *record);

/* stack.c */

/* Put the whole call chain of @sample in perf->chain. Its process has the address space @space. */
void perf_build_chain(struct perf *perf, const struct perf_sample *sample, uint32_t space);

/* deferred.c */

/* In a chain, this marker and the cookie after it stand for the user part. */
#define CHAIN_DEFERRED ((uint64_t)-640)

/* Count a sample of perf->chain, or keep it until its user part comes. */
void perf_add_chain(struct perf *perf, struct chain_owner owner, uint64_t period);
void perf_read_deferred(struct perf *perf, struct cursor *cur);
/* Count the samples whose user parts have come. If this is the @last time, count the rest too. */
void perf_match_deferred(struct perf *perf, bool last);
void perf_free_deferred(struct perf *perf);

#endif
