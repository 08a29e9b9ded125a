/* The records that the Linux kernel writes: samples, and what happened to processes. */
#include "base/escape.h"
#include "format/perf/perf.h"

enum {
	TYPE_MMAP = 1,
	TYPE_LOST = 2,
	TYPE_COMM = 3,
	TYPE_FORK = 7,
	TYPE_SAMPLE = 9,
	TYPE_MMAP2 = 10,
	TYPE_LOST_SAMPLES = 13,
	TYPE_CALLCHAIN_DEFERRED = 22,
};

enum {
	MODE_MASK = 7,
	MODE_KERNEL = 1,
	MODE_USER = 2,
	MODE_HYPERVISOR = 3,
	MISC_EXEC = 0x2000, /* of COMM; of FORK, that the child has no inherited mappings */
	MISC_MMAP_BUILD_ID = 0x4000,
	MISC_BUILD_ID_SIZE = 0x8000,
	MISC_FILTERED = 0x8000, /* of LOST_SAMPLES: dropped on purpose */
	BUILD_ID_MAX = 20,
};

/* Bits of an event's read_format. */
enum {
	READ_TIME_ENABLED = 1,
	READ_TIME_RUNNING = 2,
	READ_ID = 4,
	READ_GROUP = 8,
	READ_LOST = 16,
};

static uint64_t context_of(unsigned misc)
{
	unsigned mode = misc & MODE_MASK;

	return mode == MODE_KERNEL	 ? CONTEXT_KERNEL
	       : mode <= MODE_USER	 ? CONTEXT_USER
	       : mode == MODE_HYPERVISOR ? CONTEXT_HYPERVISOR
					 : CONTEXT_GUEST;
}

static uint64_t peek_u64(struct cursor cur, size_t at)
{
	cursor_take(&cur, at);
	return cursor_u64(&cur);
}

static inline uint64_t optional_u64(struct cursor *cur, bool present)
{
	return present ? cursor_u64(cur) : 0;
}

/* Where a record stands in time. If the records of other kinds have no times, file order rules. */
static uint64_t place_in_time(struct perf *perf, const struct perf_event *event, uint64_t time)
{
	const struct perf_event *first = perf->events.v;

	if (!first->sample_id_all || !(first->sample_type & SAMPLE_TIME))
		return ++perf->clock;
	if (!(event->sample_type & SAMPLE_TIME))
		return perf->clock;
	perf->clock = MAX(perf->clock, time);
	return time;
}

/* The time of a record that is no sample, from the fields that end it. They are cut off @cur. */
static uint64_t take_time(struct perf *perf, struct cursor *cur)
{
	const struct perf_event *event = perf->events.v;

	if (!event->sample_id_all)
		return place_in_time(perf, event, 0);
	if (event->sample_type & SAMPLE_IDENTIFIER) {
		uint32_t found = perf_event_by_id(perf, peek_u64(*cur, cursor_left(cur) - 8));

		event += found == NO_ID ? 0 : found;
	}

	size_t size = perf_fields_size(event, SAMPLE_TIME | SAMPLE_ID | SAMPLE_STREAM_ID |
						      SAMPLE_CPU | SAMPLE_IDENTIFIER);
	uint64_t time = peek_u64(*cur, cursor_left(cur) - size);

	cur->end -= MIN(cursor_left(cur), size + perf_fields_size(event, SAMPLE_TID));
	return place_in_time(perf, event, time);
}

static struct str take_build_id(struct perf *perf, const uint8_t *id, size_t len)
{
	return id ? build_id_text(&perf->collector.arena, id, MIN(len, BUILD_ID_MAX)) : STR("");
}

void perf_read_build_id(struct perf *perf, unsigned misc, struct cursor *cur)
{
	static const uint8_t padding[4];

	cursor_u32(cur);

	const uint8_t *id = cursor_take(cur, BUILD_ID_MAX + 4);
	struct str path = cursor_text(cur, cursor_left(cur));

	if (!id || !path.len || (misc & MODE_MASK) > MODE_USER)
		return;

	size_t len = misc & MISC_BUILD_ID_SIZE ? id[BUILD_ID_MAX] : BUILD_ID_MAX;

	while (!(misc & MISC_BUILD_ID_SIZE) && len && !memcmp(id + len - 4, padding, 4))
		len -= 4;
	/* perf puts the kernel's id under the path of its vmlinux, if it found one. */
	if (str_starts(path, PERF_KERNEL_NAME) ||
	    ((misc & MODE_MASK) == MODE_KERNEL && str_starts(str_basename(path), STR("vmlinux"))))
		path = KERNEL_MODULE;
	collector_module(&perf->collector, path, take_build_id(perf, id, len));
}

/* Code that a program made for itself. */
static bool is_anonymous(struct str path)
{
	return !path.len || str_starts(path, STR("//anon")) || str_starts(path, STR("/dev/zero")) ||
	       str_starts(path, STR("/anon_hugepage"));
}

static struct module_mapping mapping_of(struct perf *perf, const struct change *change,
					uint64_t offset, struct str path, struct str build_id)
{
	struct collector *collector = &perf->collector;

	if (is_anonymous(path))
		return (struct module_mapping){ collector_module(collector, STR("[anon]"), STR("")),
						ADDRESS_LINKED, 0 };
	if (change->id != KERNEL_PID)
		return (struct module_mapping){ collector_module(collector, path, build_id),
						ADDRESS_OFFSET,
						change->start - (path.p[0] == '[' ? 0 : offset) };
	if (!str_starts(path, PERF_KERNEL_NAME)) {
		uint32_t module = collector_module(collector, path, build_id);

		collector->modules.v[module].base = ANCHOR_SEGMENT;
		return (struct module_mapping){ module, ADDRESS_OFFSET, change->start };
	}

	/* The kernel's "offset" is where the symbol after the bracket was; 0 if that is secret. */
	struct str symbol = str_from(path, PERF_KERNEL_NAME.len);
	struct module_mapping *kernel = &perf->timeline.kernel;

	*kernel = (struct module_mapping){ collector_module(collector, KERNEL_MODULE, build_id),
					   ADDRESS_LINKED, 0 };
	if (offset && symbol.len) {
		kernel->kind = ADDRESS_OFFSET;
		kernel->bias = offset;
		collector->modules.v[kernel->module].base =
			arena_copy(&collector->arena, escape(&collector->arena, symbol));
	}
	return *kernel;
}

static void read_mmap(struct perf *perf, uint32_t type, unsigned misc, struct cursor *cur)
{
	struct change change = { .time = take_time(perf, cur), .kind = CHANGE_MAP };
	struct str build_id = { 0 };

	change.id = cursor_u32(cur);
	cursor_u32(cur);
	change.start = cursor_u64(cur);
	if (__builtin_add_overflow(change.start, cursor_u64(cur), &change.end))
		change.end = UINT64_MAX;

	uint64_t offset = cursor_u64(cur);
	const uint8_t *file = type == TYPE_MMAP2 ? cursor_take(cur, 32) : NULL;
	struct str path = cursor_text(cur, cursor_left(cur));

	if (cur->overrun || (misc & MODE_MASK) > MODE_USER)
		return;
	if (file && misc & MISC_MMAP_BUILD_ID)
		build_id = take_build_id(perf, file + 4, file[0]);
	/* These are aliases of the kernel's own code, and not a module. */
	if (str_eq(path, STR("__entry_SYSCALL_64_trampoline")))
		return;
	change.mapping = mapping_of(perf, &change, offset, path, build_id);
	timeline_change(&perf->timeline, change);
}

static void read_comm(struct perf *perf, unsigned misc, struct cursor *cur)
{
	struct change change = { .time = take_time(perf, cur), .kind = CHANGE_EXEC };

	change.id = cursor_u32(cur);
	if (misc & MISC_EXEC)
		timeline_change(&perf->timeline, change);
	change.kind = CHANGE_NAME;
	change.id = cursor_u32(cur);
	change.name = cursor_text(cur, cursor_left(cur));
	timeline_change(&perf->timeline, change);
}

static void read_fork(struct perf *perf, unsigned misc, struct cursor *cur)
{
	struct change change = { .time = take_time(perf, cur) };

	change.kind = misc & MISC_EXEC ? CHANGE_EXEC : CHANGE_FORK;
	change.id = cursor_u32(cur);
	change.parent = cursor_u32(cur);
	if (change.id != change.parent)
		timeline_change(&perf->timeline, change);
	change.kind = CHANGE_CLONE;
	change.id = cursor_u32(cur);
	change.parent = cursor_u32(cur);
	timeline_change(&perf->timeline, change);
}

/* 64-bit words, still in the file's bytes. */
struct words {
	const uint8_t *bytes;
	size_t n;
	bool big_endian;
};

/* Step over a count and that many words, and return the words. */
static inline struct words take_words(struct cursor *cur)
{
	uint64_t n = cursor_u64(cur);
	const uint8_t *bytes = cursor_take(cur, MIN(n, UINT32_MAX) * 8);

	return (struct words){ bytes, bytes ? n : 0, cur->big_endian };
}

static uint64_t word_at(const struct words *words, size_t index)
{
	return load_uint(words->bytes + 8 * index, 8, words->big_endian);
}

static bool is_address_at(const struct words *words, size_t index)
{
	return index < words->n && word_at(words, index) < CONTEXT_LOWEST;
}

/* Copy @words from number @first on, and return the end. */
static uint64_t *copy_words(uint64_t *to, const struct words *words, size_t first)
{
	if (first < words->n && words->big_endian == (BYTE_ORDER == BIG_ENDIAN))
		return mempcpy(to, words->bytes + 8 * first, 8 * (words->n - first));
	while (first < words->n)
		*to++ = word_at(words, first++);
	return to;
}

static void read_deferred(struct perf *perf, struct cursor *cur)
{
	uint64_t key = cursor_u64(cur);
	struct words words = take_words(cur);

	timeline_defer(&perf->timeline,
		       copy_words(timeline_begin(&perf->timeline, words.n), &words, 0), key);
}

struct stack {
	uint64_t context, ip;
	struct words chain;
};

/*
 * A chain begins with where the interrupt came, which for a precise event is a little after the ip,
 * and may even be in the kernel when the ip is not. The ip takes the place of all that.
 */
static uint64_t *put_chain(struct perf *perf, const struct stack *stack)
{
	const struct words *chain = &stack->chain;
	uint64_t *to = timeline_begin(&perf->timeline, 2 + chain->n);

	*to++ = stack->context;
	*to++ = stack->ip;
	if (is_address_at(chain, 0))
		return copy_words(to, chain, word_at(chain, 0) == stack->ip);
	for (size_t i = 0; i < chain->n; i++) {
		if (word_at(chain, i) == stack->context)
			return copy_words(to, chain, i + 1 + is_address_at(chain, i + 1));
	}
	return stack->context == CONTEXT_USER ? to : copy_words(to, chain, 0);
}

/* Step over the counters that a sample read. Returns a group's, each led by its value and id. */
static struct cursor take_counters(struct cursor *cur, uint64_t format, size_t *each)
{
	size_t times =
		8 * (size_t)(!!(format & READ_TIME_ENABLED) + !!(format & READ_TIME_RUNNING));

	*each = 8 * (size_t)(1 + !!(format & READ_ID) + !!(format & READ_LOST));
	if (!(format & READ_GROUP)) {
		cursor_take(cur, *each + times);
		return cursor_part(cur, 0);
	}

	uint64_t n = cursor_u64(cur);

	cursor_take(cur, times);

	struct cursor counters = cursor_part(cur, MIN(n, UINT32_MAX) * *each);

	return format & READ_ID ? counters : cursor_part(cur, 0);
}

/* A group's leader samples for all its members. Each one's period is how far it has advanced. */
static void add_group(struct perf *perf, const struct stack *stack, struct chain_owner owner,
		      uint64_t time, struct cursor counters, size_t each)
{
	uint32_t thread = perf->events.v[owner.source].inherit ? owner.tid : 0;

	while (cursor_left(&counters)) {
		struct cursor counter = cursor_part(&counters, each);
		uint64_t value = cursor_u64(&counter), id = cursor_u64(&counter);
		uint32_t slot = pairs_add(&perf->counters, id, thread);

		vec_extend(&perf->counter_values, slot + 1);

		uint64_t before = perf->counter_values.v[slot];

		perf->counter_values.v[slot] = value;
		owner.source = perf_event_by_id(perf, id);
		if (value > before && owner.source != NO_ID)
			timeline_sample(&perf->timeline, put_chain(perf, stack), owner, time, 1,
					value - before);
	}
}

/* All the events of a recording have their id at the same place. */
static uint32_t source_of(const struct perf *perf, const struct cursor *cur)
{
	const struct perf_event *first = perf->events.v;

	if (perf->events.n == 1 || !(first->sample_type & (SAMPLE_IDENTIFIER | SAMPLE_ID)))
		return 0;

	size_t at = perf_fields_size(first, SAMPLE_IP | SAMPLE_TID | SAMPLE_TIME | SAMPLE_ADDR);
	uint64_t id = peek_u64(*cur, first->sample_type & SAMPLE_IDENTIFIER ? 0 : at);

	return id ? perf_event_by_id(perf, id) : 0;
}

static const char *read_sample(struct perf *perf, unsigned misc, struct cursor *cur)
{
	struct chain_owner owner = { source_of(perf, cur), NO_ID, NO_ID };

	if (owner.source == NO_ID)
		return "a sample belongs to none of the events";

	const struct perf_event *event = &perf->events.v[owner.source];
	uint64_t has = event->sample_type;
	struct cursor counters = { 0 };
	size_t each = 0;

	optional_u64(cur, has & SAMPLE_IDENTIFIER);

	struct stack stack = { .context = context_of(misc),
			       .ip = optional_u64(cur, has & SAMPLE_IP) };

	if (has & SAMPLE_TID) {
		owner.pid = cursor_u32(cur);
		owner.tid = cursor_u32(cur);
	}

	uint64_t time = place_in_time(perf, event, optional_u64(cur, has & SAMPLE_TIME));

	cursor_take(cur, perf_fields_size(event,
					  SAMPLE_ADDR | SAMPLE_ID | SAMPLE_STREAM_ID | SAMPLE_CPU));

	uint64_t period = has & SAMPLE_PERIOD ? cursor_u64(cur) : event->period;

	if (has & SAMPLE_READ)
		counters = take_counters(cur, event->read_format, &each);
	if (has & SAMPLE_CALLCHAIN && !event->needs_unwinding)
		stack.chain = take_words(cur);
	if (cur->overrun)
		return NULL;
	perf->unwinding_missed |= event->needs_unwinding;
	if (cursor_left(&counters))
		add_group(perf, &stack, owner, time, counters, each);
	else
		timeline_sample(&perf->timeline, put_chain(perf, &stack), owner, time, 1, period);
	return NULL;
}

const char *perf_kernel_record(struct perf *perf, uint32_t type, unsigned misc, struct cursor *cur)
{
	if (!perf->events.n)
		return "a record comes before any event is described";
	switch (type) {
	case TYPE_SAMPLE:
		return read_sample(perf, misc, cur);
	case TYPE_MMAP:
	case TYPE_MMAP2:
		read_mmap(perf, type, misc, cur);
		break;
	case TYPE_COMM:
		read_comm(perf, misc, cur);
		break;
	case TYPE_FORK:
		read_fork(perf, misc, cur);
		break;
	case TYPE_CALLCHAIN_DEFERRED:
		read_deferred(perf, cur);
		break;
	case TYPE_LOST:
		perf->lost_records += peek_u64(*cur, 8);
		break;
	case TYPE_LOST_SAMPLES:
		perf->lost_samples += misc & MISC_FILTERED ? 0 : cursor_u64(cur);
		break;
	default:
		break;
	}
	return NULL;
}
