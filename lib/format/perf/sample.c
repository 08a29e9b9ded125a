/* The fields of a sample. */
#include "format/perf/perf.h"

/* Bits of an event's read_format. */
enum {
	READ_TIME_ENABLED = 1,
	READ_TIME_RUNNING = 2,
	READ_ID = 4,
	READ_GROUP = 8,
	READ_LOST = 16,
};

enum {
	REGISTERS_ABI_32 = 1,
};

static uint64_t context_of(unsigned misc)
{
	unsigned mode = misc & MODE_MASK;

	return mode == MODE_KERNEL	 ? CHAIN_KERNEL
	       : mode <= MODE_USER	 ? CHAIN_USER
	       : mode == MODE_HYPERVISOR ? CHAIN_HYPERVISOR
					 : CHAIN_GUEST;
}

static inline uint64_t optional_u64(struct cursor *cur, bool present)
{
	return present ? cursor_u64(cur) : 0;
}

/* All the events of a recording have their id at the same place. */
uint32_t perf_sample_event(const struct perf *perf, const struct cursor *cur)
{
	const struct perf_event *first = perf->events.v;

	if (perf->events.n == 1 || !(first->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
		return 0;

	size_t at = perf_fields_size(first, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
	uint64_t id = perf_peek(cur, first->sample_type & SAMPLE_IDENTIFIER ? 0 : at);

	return id ? perf_event_by_id(perf, id) : 0;
}

static size_t counter_size(uint64_t format)
{
	return 8 * (size_t)(1 + !!(format & READ_ID) + !!(format & READ_LOST));
}

/* Step over the counters that a sample read. Returns a group's, each led by its value and id. */
static struct cursor take_counters(struct cursor *cur, uint64_t format)
{
	size_t times =
		8 * (size_t)(!!(format & READ_TIME_ENABLED) + !!(format & READ_TIME_RUNNING));

	if (!(format & READ_GROUP)) {
		cursor_take(cur, counter_size(format) + times);
		return cursor_part(cur, 0);
	}

	uint64_t n = cursor_u64(cur);

	cursor_take(cur, times);

	struct cursor counters = cursor_part(cur, MIN(n, UINT32_MAX) * counter_size(format));

	return format & READ_ID ? counters : cursor_part(cur, 0);
}

/* Since perf 6.16, a sample of off-CPU time has its true fields in its raw data. */
static void take_off_cpu(struct cursor *raw, struct perf_sample *sample)
{
	sample->pid = cursor_u32(raw);
	sample->tid = cursor_u32(raw);
	sample->period = cursor_u64(raw);
	sample->chain = perf_take_words(raw, cursor_u64(raw));
	sample->context = CHAIN_USER;
	sample->ip = sample->chain.n > 1 ? perf_word(&sample->chain, 1) : 0;
}

static void take_branches(struct cursor *cur, struct perf_sample *sample)
{
	uint64_t type = sample->event->branch_sample_type, n = cursor_u64(cur);

	optional_u64(cur, type & BRANCH_HW_INDEX);
	sample->branches = perf_take_words(cur, MIN(n, UINT32_MAX) * BRANCH_WORDS);
	perf_take_words(cur, type & BRANCH_COUNTERS ? n : 0);
}

/* The fields after the call chain. */
static void take_rest(struct cursor *cur, struct perf_sample *sample)
{
	const struct perf_event *event = sample->event;
	uint64_t has = event->sample_type;

	if (has & SAMPLE_RAW) {
		struct cursor raw = cursor_part(cur, cursor_u32(cur));

		if (str_starts(event->name, STR("offcpu-time"))) {
			take_off_cpu(&raw, sample);
			cur->overrun |= raw.overrun;
		}
	}
	if (event->stacks == STACKS_CHAIN)
		return;
	if (has & SAMPLE_BRANCH_STACK)
		take_branches(cur, sample);

	/* A thread of the kernel's has no ABI, and no user registers or stack. */
	uint64_t abi = optional_u64(cur, has & SAMPLE_REGS_USER);

	sample->is_32_bit = abi == REGISTERS_ABI_32;
	sample->registers = perf_take_words(
		cur, abi ? (uint64_t)__builtin_popcountll(event->user_registers) : 0);

	uint64_t room = optional_u64(cur, has & SAMPLE_STACK_USER);
	const char *stack = (const char *)cursor_take(cur, room);
	uint64_t used = optional_u64(cur, room);

	sample->stack = (struct str){ stack, MIN(used, room) };
}

static void take_sample(struct cursor *cur, struct perf_sample *sample)
{
	const struct perf_event *event = sample->event;
	uint64_t has = event->sample_type;

	optional_u64(cur, has & SAMPLE_IDENTIFIER);
	sample->ip = optional_u64(cur, has & SAMPLE_IP);
	sample->pid = has & SAMPLE_TID ? cursor_u32(cur) : NO_ID;
	sample->tid = has & SAMPLE_TID ? cursor_u32(cur) : NO_ID;
	sample->time = optional_u64(cur, has & SAMPLE_TIME);
	cursor_take(cur, perf_fields_size(event,
					  SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU));
	sample->period = has & SAMPLE_PERIOD ? cursor_u64(cur) : event->period;
	sample->group =
		has & SAMPLE_READ ? take_counters(cur, event->read_format) : (struct cursor){};
	sample->chain = perf_take_words(cur, optional_u64(cur, has & SAMPLE_CALLCHAIN));
	take_rest(cur, sample);
}

/* Until the events have their names, any of them may be one that --event asks for. */
static bool is_wanted(struct perf *perf, uint32_t event)
{
	if (!perf->has_features)
		return true;
	if (event >= perf->chains.counters.n)
		perf_declare_events(perf);
	return perf->collector.events.v[perf->chains.counters.v[event].event].wanted;
}

/* How far the counter @id has advanced since the last sample that read it. */
static uint64_t advance(struct perf *perf, const struct perf_sample *sample, uint64_t id,
			uint64_t value)
{
	uint32_t slot =
		pairs_add(&perf->group_counters, id, sample->event->inherit ? sample->tid : 0);

	vec_extend(&perf->group_values, slot + 1);

	uint64_t before = perf->group_values.v[slot];

	perf->group_values.v[slot] = value;
	return value > before ? value - before : 0;
}

/* A group's leader samples for all its members. @owner is null if the sample is left out. */
static void add_group(struct perf *perf, struct perf_sample *sample, struct chain_owner *owner)
{
	if (owner)
		perf_build_chain(perf, sample, owner->user);
	while (cursor_left(&sample->group)) {
		struct cursor counter =
			cursor_part(&sample->group, counter_size(sample->event->read_format));
		uint64_t value = cursor_u64(&counter), id = cursor_u64(&counter);
		uint64_t period = advance(perf, sample, id, value);
		uint32_t member = perf_event_by_id(perf, id);

		if (owner && period && member != NO_ID && is_wanted(perf, member)) {
			owner->counter = member;
			perf_add_chain(perf, *owner, period);
		}
	}
}

const char *perf_read_sample(struct perf *perf, struct perf_record *record)
{
	struct chain_owner owner = { .counter = perf_sample_event(perf, &record->body) };

	if (owner.counter == NO_ID)
		return "a sample belongs to none of the events";

	struct perf_sample sample; /* zeroing it would take a tenth of the time of a short sample */

	sample.event = &perf->events.v[owner.counter];
	sample.context = context_of(record->misc);
	take_sample(&record->body, &sample);
	if (record->body.overrun)
		return nullptr;
	perf->has_samples = true;
	perf->collector.lacks_times |= !(sample.event->sample_type & SAMPLE_TIME);
	if (sample.time >= OFF_CPU_TIME)
		sample.time = perf->latest;

	bool selected = chains_select(&perf->chains, sample.pid, sample.tid, sample.time, &owner);

	if (cursor_left(&sample.group)) {
		add_group(perf, &sample, selected ? &owner : nullptr);
	} else if (selected && is_wanted(perf, owner.counter)) {
		perf_build_chain(perf, &sample, owner.user);
		perf_add_chain(perf, owner, sample.period);
	}
	return nullptr;
}
