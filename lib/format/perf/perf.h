/* The state that the parts of the perf.data reader share. */
#ifndef PROF_FORMAT_PERF_PERF_H
#define PROF_FORMAT_PERF_PERF_H
#include "base/cursor.h"
#include "format/common/timeline.h"

/* Bits of an event's sample_type. */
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
	SAMPLE_BRANCH_STACK = 1 << 11,
	SAMPLE_STACK_USER = 1 << 13,
	SAMPLE_IDENTIFIER = 1 << 16,
};

/* What matters here of a perf_event_attr. */
struct perf_event {
	struct str name;
	uint32_t type;
	uint64_t config, period, sample_type, read_format;
	bool inherit;
	bool sample_id_all;   /* other records end in some of a sample's fields */
	bool needs_unwinding; /* its chains lack their user part */
};

struct perf {
	struct collector collector;
	struct timeline timeline;
	VEC(struct perf_event) events;
	struct pairs ids;
	VEC(uint32_t) id_events;

	uint64_t clock;	       /* the latest time seen, or a count of the records */
	struct pairs counters; /* those that samples read, by id and thread */
	VEC(uint64_t) counter_values;
	uint64_t lost_records, lost_samples;
	bool unwinding_missed;
};

/* How many bytes the 8-byte @fields that @event has take. */
static inline size_t perf_fields_size(const struct perf_event *event, uint64_t fields)
{
	size_t size = 0;

	for (fields &= event->sample_type; fields; fields &= fields - 1)
		size += 8;
	return size;
}

/* events.c. Functions that take a cursor leave `overrun` set in it if it is too short. */

/* Add the event that @attr describes, with the ids that fill @ids. */
void perf_add_event(struct perf *perf, struct cursor *attr, struct cursor ids);
/* The number of the event that has @id, or NO_ID. */
uint32_t perf_event_by_id(const struct perf *perf, uint64_t id);
void perf_name_event(struct perf *perf, uint32_t event, struct str name);
/* The feature that names all events. */
void perf_read_event_names(struct perf *perf, struct cursor *cur);
/* Make the events the timeline's sources. */
void perf_finish_events(struct perf *perf);

/* records.c */

/* Take the record of the kernel's whose body is @cur. Returns what is wrong with it, or NULL. */
const char *perf_kernel_record(struct perf *perf, uint32_t type, unsigned misc, struct cursor *cur);
/* The body of an entry in the table of build ids. */
void perf_read_build_id(struct perf *perf, unsigned misc, struct cursor *cur);

#endif
