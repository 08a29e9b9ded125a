/*
 * The raw log of FreeBSD's hwpmc, as `pmcstat -O` saves it. The kernel buffers the records of each
 * processor apart, so they are sorted by time before they are read.
 */
#include <inttypes.h>

#include "base/cursor.h"
#include "base/sort.h"
#include "format/common/chains.h"
#include "stream/clocks.h"

enum generation {
	FREEBSD_10,
	FREEBSD_12,
	FREEBSD_14,
};

enum {
	RECORD_MARK = 0xee,
	OLD_INITIALIZE = 2,  /* 3 since FreeBSD 12 */
	TYPE_DROPNOTIFY = 2, /* 1 in FreeBSD 10 */
	TYPE_PCSAMPLE = 4,
	TYPE_PMCALLOCATE = 5,
	TYPE_PMCATTACH = 6,
	TYPE_PROCEXEC = 9,
	TYPE_PROCFORK = 11,
	TYPE_MAP_IN = 14,
	TYPE_MAP_OUT = 15,
	TYPE_CALLCHAIN = 16,
	TYPE_PMCALLOCATEDYN = 17,
	TYPE_THR_CREATE = 18,
	TYPE_PROC_CREATE = 20,
};

enum {
	I386_INITIALIZE_SIZE = 104,
	FREEBSD_14_MAJOR = 10,
	FLAG_USER_MODE = 1,
	FLAG_MULTIPART = 2,
};

struct log_record {
	unsigned type;
	uint64_t time; /* in ticks */
	struct cursor body;
};

struct pmc {
	struct str name;
	uint64_t period;
};

struct log {
	struct collector collector;
	struct chains chains;
	struct chain chain;
	enum generation generation;
	unsigned pointer;	   /* bytes in an address; 0 until a record shows it */
	uint64_t ticks_per_second; /* 0 if the log does not say */
	uint64_t kernel_start;	   /* the lowest address that the kernel has mapped, or 0 */
	struct pairs counter_ids;
	VEC(struct pmc) counters;
	bool dropped;
};

static bool starts_log(struct str head, bool big_endian)
{
	struct cursor cur = cursor_over(nullptr, head, big_endian);
	uint32_t word = cursor_u32(&cur), size = word & 0xffff;

	if (word >> 17 != (RECORD_MARK << 8 | OLD_INITIALIZE) >> 1 || size < 20 || size % 4)
		return false;
	cursor_take(&cur, size - 4);
	return !cur.overrun && (!cursor_left(&cur) || cursor_u32(&cur) >> 24 == RECORD_MARK);
}

static bool probe_hwpmc(struct str head)
{
	return starts_log(head, false) || starts_log(head, true);
}

static inline int take_record(const struct log *log, struct cursor *cur, struct log_record *record,
			      struct error *err)
{
	size_t start = cur->at;
	uint32_t word = cursor_u32(cur), size = word & 0xffff;

	if (!cur->overrun && (word >> 24 != RECORD_MARK || size < 12))
		return error_at(err, cur->path, start, "no hwpmc record starts here");
	record->type = word >> 16 & 0xff;
	record->body = cursor_part(cur, size - 4);
	record->time = cursor_u32(&record->body);
	record->time = log->generation == FREEBSD_10
			       ? record->time * NANOSECONDS_PER_SECOND + cursor_u32(&record->body)
			       : cursor_u64(&record->body);
	return cursor_check(&record->body, start, "a record", err);
}

/* A 64-bit field of a body has its low half first, whatever the byte order. */
static inline uint64_t take_wide(struct cursor *cur)
{
	uint64_t value = cursor_u64(cur);

	return cur->big_endian ? value << 32 | value >> 32 : value;
}

static uint64_t take_address(const struct log *log, struct cursor *cur)
{
	return log->pointer == 4 ? cursor_u32(cur) : take_wide(cur);
}

/* Take a 32-bit field that FreeBSD 10 does not have. */
static uint32_t take_newer(const struct log *log, struct cursor *cur)
{
	return log->generation == FREEBSD_10 ? 0 : cursor_u32(cur);
}

static struct str take_path(struct cursor *cur)
{
	return cursor_text(cur, cursor_left(cur));
}

static bool is_text(const uint8_t *bytes, size_t n)
{
	for (size_t i = 0; bytes && i < n; i++) {
		if (bytes[i] < ' ' || bytes[i] > '~')
			return false;
	}
	return bytes;
}

/* The size of an address, if the layout of @record shows it, and otherwise 0. */
static unsigned pointer_shown(const struct log *log, struct log_record record)
{
	struct cursor *cur = &record.body;

	cursor_u32(cur);
	take_newer(log, cur);
	if (record.type == TYPE_MAP_OUT)
		return cursor_left(cur) == 8 ? 4 : 8;
	if (record.type == TYPE_CALLCHAIN)
		return cursor_left(cur) % 8 ? 4 : 0;
	if (record.type != TYPE_MAP_IN)
		return 0;
	/* The upper half of an address is never text. */
	cursor_u32(cur);
	return is_text(cursor_take(cur, 4), 4) ? 4 : 0;
}

/* The first record gives the generation of the log and its clock. */
static void read_initialize(struct log *log, struct cursor first)
{
	uint32_t word = cursor_u32(&first);

	cursor_take(&first, 12);
	if ((word >> 16 & 0xff) == OLD_INITIALIZE)
		log->generation = FREEBSD_10;
	else
		log->generation =
			cursor_u32(&first) >> 24 < FREEBSD_14_MAJOR ? FREEBSD_12 : FREEBSD_14;
	cursor_u32(&first);
	log->ticks_per_second =
		log->generation == FREEBSD_10 ? NANOSECONDS_PER_SECOND : take_wide(&first);
	log->collector.lacks_times = !log->ticks_per_second;
	log->pointer = log->collector.options->pointer;
	if (!log->pointer && (word & 0xffff) == I386_INITIALIZE_SIZE)
		log->pointer = 4;
}

static uint32_t counter_of(struct log *log, uint32_t id)
{
	uint32_t number = pairs_add(&log->counter_ids, id, 0);

	vec_extend(&log->counters, number + 1);
	return number;
}

/*
 * Newer kernels put the period before the name of a soft event. A period is known by its upper
 * half of zeros with text after it. A name has no text after its first zeros.
 */
static bool has_period_before_name(struct cursor cur)
{
	cursor_u32(&cur);
	return !cursor_u32(&cur) && is_text(cursor_take(&cur, 1), 1);
}

static void read_allocate(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body;
	uint32_t number = counter_of(log, cursor_u32(cur)), event = cursor_u32(cur);
	struct pmc *counter = &log->counters.v[number];
	bool named = record->type == TYPE_PMCALLOCATEDYN;

	cursor_u32(cur);
	take_newer(log, cur);
	if (log->generation != FREEBSD_10 &&
	    (named ? has_period_before_name(*cur) : cursor_left(cur) >= 8))
		counter->period = take_wide(cur);
	if (named)
		counter->name = arena_copy(&log->collector.arena, take_path(cur));
	if (!counter->name.len)
		counter->name = arena_printf(&log->collector.arena, "event-0x%" PRIx32, event);
}

/* The log gives no lengths, so a module reaches from @start up to the next. */
static void map_module(struct log *log, uint32_t pid, uint64_t start, struct str path,
		       enum address_kind kind, uint64_t bias)
{
	struct module_mapping mapping = {
		.module = collector_module(&log->collector, path.len ? path : UNKNOWN_MODULE,
					   STR("")),
		.kind = kind,
		.bias = bias,
	};

	if (kind == ADDRESS_OFFSET)
		log->collector.modules.v[mapping.module].base = ANCHOR_SEGMENT;
	if (pid == KERNEL_PID && (!log->kernel_start || start < log->kernel_start))
		log->kernel_start = start;
	processes_map_open(&log->chains.processes, pid, start, &mapping);
}

static void read_exec(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body;
	uint32_t pid = cursor_u32(cur);

	take_newer(log, cur);

	uint64_t interpreter = take_address(log, cur);
	uint64_t program = log->generation == FREEBSD_14 ? take_address(log, cur) : 0;

	if (log->generation == FREEBSD_10)
		cursor_u32(cur);

	struct str path = take_path(cur);

	processes_set_space(&log->chains.processes, pid, ADDRESS_SPACE_EMPTY);
	processes_set_name(&log->chains.processes, pid, str_basename(path));
	map_module(log, pid, program, path, ADDRESS_LINKED, program);
	/*
	 * Older logs have an entry point in place of the interpreter's base. That is the program's
	 * own entry point, unless it lies as high as libraries are loaded.
	 */
	if (log->generation == FREEBSD_14 && interpreter && interpreter != program)
		map_module(log, pid, interpreter, STR("/libexec/ld-elf.so.1"), ADDRESS_LINKED,
			   interpreter);
	else if (log->generation != FREEBSD_14 && interpreter >> (log->pointer == 4 ? 29 : 35))
		map_module(log, pid, interpreter, STR("[interpreter]"), ADDRESS_LINKED, 0);
}

/* The start of a MAP_IN or MAP_OUT record. Returns the process. */
static uint32_t take_map_start(const struct log *log, struct cursor *cur, uint64_t *start)
{
	uint32_t pid = cursor_u32(cur);

	take_newer(log, cur);
	*start = take_address(log, cur);
	return pid;
}

static bool is_kernel(uint32_t pid, struct str path)
{
	return pid == KERNEL_PID && str_eq(str_basename(path), STR("kernel"));
}

static void read_map_in(struct log *log, struct log_record *record)
{
	uint64_t start;
	uint32_t pid = take_map_start(log, &record->body, &start);
	struct str path = take_path(&record->body);

	map_module(log, pid, start, is_kernel(pid, path) ? KERNEL_MODULE : path, ADDRESS_OFFSET,
		   start);
}

static void read_map_out(struct log *log, struct log_record *record)
{
	uint64_t start;
	uint32_t pid = take_map_start(log, &record->body, &start);

	processes_unmap_open(&log->chains.processes, pid, start, take_address(log, &record->body));
}

static void read_fork(struct log *log, struct log_record *record)
{
	struct processes *processes = &log->chains.processes;
	struct process_state parent = processes_get(processes, cursor_u32(&record->body));
	uint32_t child = cursor_u32(&record->body);

	processes_set_space(processes, child, parent.space);
	processes_set_name(processes, child, parent.name);
}

static void read_attach(struct log *log, struct log_record *record)
{
	cursor_u32(&record->body);

	uint32_t pid = cursor_u32(&record->body);
	struct str path = take_path(&record->body);

	processes_set_name(&log->chains.processes, pid, str_basename(path));
	map_module(log, pid, 0, path, ADDRESS_LINKED, 0);
}

static void read_name(struct log *log, struct log_record *record)
{
	uint32_t id = cursor_u32(&record->body);

	cursor_take(&record->body, record->type == TYPE_THR_CREATE ? 12 : 4);
	processes_set_name(&log->chains.processes, id, take_path(&record->body));
}

/* Other data may come before the addresses, led by up to four pairs of a type and a length. */
static void skip_parts(const struct log *log, struct cursor *cur)
{
	const uint8_t *parts = cursor_take(cur, 8);

	for (size_t i = 0; parts && i < 8 && parts[i] > 1; i += 2)
		cursor_take(cur, parts[i + 1] * log->pointer);
}

/* A chain that starts in the kernel may go on into the program, and nothing marks the place. */
static void take_chain(struct log *log, struct cursor *addresses, bool user_mode)
{
	uint64_t kernel_start = log->kernel_start ? log->kernel_start : (uint64_t)1 << 63;
	struct chain *chain = &log->chain;
	bool in_kernel = false;

	chain->words.n = 0;
	vec_add(&chain->words, user_mode ? CHAIN_USER : CHAIN_KERNEL);
	while (cursor_left(addresses) >= log->pointer) {
		uint64_t address = take_address(log, addresses);

		if (in_kernel && address < kernel_start) {
			vec_add(&chain->words, CHAIN_USER);
			user_mode = true;
		}
		in_kernel = !user_mode && address >= kernel_start;
		chain_add_address(chain, address);
	}
}

static uint64_t nanoseconds_of(const struct log *log, uint64_t ticks)
{
	if (!log->ticks_per_second || !decode_needs_times(log->collector.options))
		return 0;
	return (uint64_t)((u128)ticks * NANOSECONDS_PER_SECOND / log->ticks_per_second);
}

static void read_sample(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body, addresses = {};
	uint32_t pid = cursor_u32(cur);
	uint32_t tid = log->generation == FREEBSD_10 ? NO_ID : cursor_u32(cur);

	if (record->type == TYPE_PCSAMPLE)
		addresses = cursor_part(cur, log->pointer);

	struct chain_owner owner = { .counter = counter_of(log, cursor_u32(cur)) };
	uint32_t flags = cursor_u32(cur);

	if (record->type == TYPE_PCSAMPLE)
		flags = flags ? FLAG_USER_MODE : 0;
	if (flags & FLAG_MULTIPART)
		skip_parts(log, cur);
	if (record->type == TYPE_CALLCHAIN)
		addresses = *cur;
	if (cur->overrun ||
	    !chains_select(&log->chains, pid, tid, nanoseconds_of(log, record->time), &owner))
		return;
	take_chain(log, &addresses, flags & FLAG_USER_MODE);
	chains_add(&log->chains, owner, &log->chain, 1, 1);
}

/* Read the record that starts at @start in @file. */
static int read_record(struct log *log, struct cursor file, size_t start, struct error *err)
{
	static void (*const readers[])(struct log *, struct log_record *) = {
		[TYPE_PCSAMPLE] = read_sample,	       [TYPE_PMCALLOCATE] = read_allocate,
		[TYPE_PMCATTACH] = read_attach,	       [TYPE_PROCEXEC] = read_exec,
		[TYPE_PROCFORK] = read_fork,	       [TYPE_MAP_IN] = read_map_in,
		[TYPE_MAP_OUT] = read_map_out,	       [TYPE_CALLCHAIN] = read_sample,
		[TYPE_PMCALLOCATEDYN] = read_allocate, [TYPE_THR_CREATE] = read_name,
		[TYPE_PROC_CREATE] = read_name,
	};
	struct log_record record;

	file.at = start;
	if (take_record(log, &file, &record, err) < 0)
		return -1;
	log->dropped |= record.type + (log->generation == FREEBSD_10) == TYPE_DROPNOTIFY;
	if (record.type < ARRAY_SIZE(readers) && readers[record.type])
		readers[record.type](log, &record);
	return cursor_check(&record.body, start, "a record", err);
}

/* The kernel was there from the start, though its mapping may be logged after some samples. */
static uint64_t sorting_time(const struct log *log, struct log_record *record)
{
	uint64_t start;

	if (record->type != TYPE_MAP_IN)
		return record->time;

	uint32_t pid = take_map_start(log, &record->body, &start);

	return is_kernel(pid, take_path(&record->body)) ? 0 : record->time;
}

/* The pass that orders the records also finds the size of an address, which no field states. */
static int read_records(struct log *log, struct cursor file, struct error *err)
{
	const struct decode_options *options = log->collector.options;
	VEC(struct keyed) order = {};
	int rc = 0;

	for (struct cursor cur = file; cursor_left(&cur);) {
		size_t start = cur.at;
		struct log_record record;

		rc = take_record(log, &cur, &record, err);
		if (rc)
			break;
		if (!log->pointer)
			log->pointer = pointer_shown(log, record);
		vec_add(&order, (struct keyed){ sorting_time(log, &record), start });
	}
	log->pointer = log->pointer ? log->pointer : 8;
	rc = rc ? format_salvage(options, err) : 0;
	sort_keyed(order.v, order.n);
	for (size_t i = 0; !rc && i < order.n; i++) {
		if (read_record(log, file, order.v[i].item, err) < 0) {
			rc = format_salvage(options, err);
			break;
		}
	}
	vec_free(&order);
	return rc;
}

static int read_log(struct log *log, struct input *in, struct sink *sink, struct error *err)
{
	struct str bytes;

	if (input_all(in, &bytes, err) < 0)
		return -1;

	struct cursor file = cursor_over(in->path, bytes, starts_log(bytes, true));

	read_initialize(log, file);
	if (read_records(log, file, err) < 0)
		return -1;
	if (log->dropped)
		error_warn(err, "%s: the kernel dropped samples while it recorded", in->path);
	/* A system-wide event has a counter on each processor. They share its name. */
	vec_each(counter, &log->counters) {
		vec_add(&log->chains.counters,
			(struct chain_counter){
				collector_event(&log->collector, counter->name, counter->name),
				counter->period ? counter->period : 1,
			});
	}
	return chains_emit(&log->chains, sink, err);
}

static int read_hwpmc(struct input *in, const struct decode_options *options, struct sink *sink,
		      struct error *err)
{
	struct log log = { .chains.collector = &log.collector };

	collector_init(&log.collector, in->path, options);

	int rc = read_log(&log, in, sink, err);

	pairs_free(&log.counter_ids);
	vec_free(&log.counters);
	vec_free(&log.chain.words);
	chains_free(&log.chains);
	collector_free(&log.collector);
	return rc;
}

const struct format format_hwpmc = {
	.name = "hwpmc",
	.probe = probe_hwpmc,
	.read = read_hwpmc,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_TIME | KNOWS_UNIT,
};
