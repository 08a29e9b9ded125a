/* The raw log of FreeBSD's hwpmc, as `pmcstat -O` saves it. */
#include <inttypes.h>

#include "base/cursor.h"
#include "format/common/timeline.h"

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
	CHAIN_USER = 1,
	CHAIN_MULTIPART = 2,
	NAME_SIZE = 64,
};

struct log_record {
	unsigned type;
	uint64_t time;
	struct cursor body;
};

struct counter {
	struct str name;
	uint64_t period;
};

struct log {
	struct collector collector;
	struct timeline timeline;
	enum generation generation;
	unsigned pointer;
	struct pairs counter_ids;
	VEC(struct counter) counters;
	bool dropped;
};

static bool starts_log(struct str head, bool big_endian)
{
	struct cursor cur = cursor_over(NULL, head, big_endian);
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

static int take_record(const struct log *log, struct cursor *cur, struct log_record *record,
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
			       ? record->time << 32 | cursor_u32(&record->body)
			       : cursor_u64(&record->body);
	return cursor_check(&record->body, start, "a record", err);
}

/* The low half comes first, whatever the byte order. */
static uint64_t take_wide(struct cursor *cur)
{
	uint64_t low = cursor_u32(cur);

	return low | (uint64_t)cursor_u32(cur) << 32;
}

static uint64_t take_address(const struct log *log, struct cursor *cur)
{
	return log->pointer == 4 ? cursor_u32(cur) : take_wide(cur);
}

/* A field that FreeBSD 10 lacks. */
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

/* Find the generation and the size of an address, which no field states. */
static void survey(struct log *log, struct cursor cur)
{
	struct cursor first = cur;
	uint32_t word = cursor_u32(&first);
	struct log_record record;
	struct error ignored;

	cursor_take(&first, 12);
	if ((word >> 16 & 0xff) == OLD_INITIALIZE)
		log->generation = FREEBSD_10;
	else
		log->generation =
			cursor_u32(&first) >> 24 < FREEBSD_14_MAJOR ? FREEBSD_12 : FREEBSD_14;
	log->pointer = log->collector.options->pointer;
	if (!log->pointer && (word & 0xffff) == I386_INITIALIZE_SIZE)
		log->pointer = 4;
	while (!log->pointer && cursor_left(&cur) && !take_record(log, &cur, &record, &ignored))
		log->pointer = pointer_shown(log, record);
	log->pointer = log->pointer ? log->pointer : 8;
}

static uint32_t counter_of(struct log *log, uint32_t id)
{
	uint32_t number = pairs_add(&log->counter_ids, id, 0);

	vec_extend(&log->counters, number + 1);
	return number;
}

static void read_allocate(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body;
	uint32_t number = counter_of(log, cursor_u32(cur)), event = cursor_u32(cur);
	struct counter *counter = &log->counters.v[number];
	bool named = record->type == TYPE_PMCALLOCATEDYN;

	cursor_u32(cur);
	take_newer(log, cur);
	if (log->generation != FREEBSD_10 && cursor_left(cur) >= 8U + (named ? NAME_SIZE : 0))
		counter->period = take_wide(cur);
	if (named)
		counter->name = arena_copy(&log->collector.arena, take_path(cur));
	if (!counter->name.len)
		counter->name = arena_printf(&log->collector.arena, "event-0x%" PRIx32, event);
}

static void map_image(struct log *log, struct change change, struct str path,
		      enum address_kind kind, uint64_t bias)
{
	uint32_t module =
		collector_module(&log->collector, path.len ? path : UNKNOWN_MODULE, STR(""));

	if (kind == ADDRESS_OFFSET)
		log->collector.modules.v[module].base = ANCHOR_SEGMENT;
	change.kind = CHANGE_MAP_OPEN;
	change.mapping = (struct module_mapping){ module, kind, bias };
	timeline_change(&log->timeline, change);
}

static void name_task(struct log *log, uint64_t time, uint32_t id, struct str text)
{
	timeline_change(
		&log->timeline,
		(struct change){ .time = time, .kind = CHANGE_NAME, .id = id, .name = text });
}

static void read_exec(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body;
	struct change change = { .time = record->time, .kind = CHANGE_EXEC, .id = cursor_u32(cur) };

	take_newer(log, cur);

	uint64_t interpreter = take_address(log, cur);

	if (log->generation == FREEBSD_10)
		cursor_u32(cur);
	if (log->generation == FREEBSD_14)
		change.start = take_address(log, cur);

	struct str path = take_path(cur);
	uint64_t program = change.start;

	timeline_change(&log->timeline, change);
	name_task(log, change.time, change.id, str_basename(path));
	map_image(log, change, path, ADDRESS_LINKED, program);
	change.start = interpreter;
	/*
	 * Older logs have an entry point in place of the interpreter's base. It is the program's
	 * own unless it lies where libraries go.
	 */
	if (log->generation == FREEBSD_14 && interpreter && interpreter != program)
		map_image(log, change, STR("/libexec/ld-elf.so.1"), ADDRESS_LINKED, interpreter);
	else if (log->generation != FREEBSD_14 && interpreter >> (log->pointer == 4 ? 29 : 35))
		map_image(log, change, STR("[interpreter]"), ADDRESS_LINKED, 0);
}

static void read_mapping(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body;
	struct change change = { .time = record->time, .id = cursor_u32(cur) };

	take_newer(log, cur);
	change.start = take_address(log, cur);
	if (record->type == TYPE_MAP_OUT) {
		change.kind = CHANGE_UNMAP_OPEN;
		change.end = take_address(log, cur);
		timeline_change(&log->timeline, change);
		return;
	}

	struct str path = take_path(cur);

	if (change.id == KERNEL_PID && str_eq(str_basename(path), STR("kernel"))) {
		path = KERNEL_MODULE;
		change.time = 0;
	}
	map_image(log, change, path, ADDRESS_OFFSET, change.start);
}

static void read_fork(struct log *log, struct log_record *record)
{
	struct change change = { .time = record->time, .kind = CHANGE_FORK };

	change.parent = cursor_u32(&record->body);
	change.id = cursor_u32(&record->body);
	timeline_change(&log->timeline, change);
	change.kind = CHANGE_CLONE;
	timeline_change(&log->timeline, change);
}

static void read_attach(struct log *log, struct log_record *record)
{
	cursor_u32(&record->body);

	struct change change = { .time = record->time, .id = cursor_u32(&record->body) };
	struct str path = take_path(&record->body);

	name_task(log, change.time, change.id, str_basename(path));
	map_image(log, change, path, ADDRESS_LINKED, 0);
}

static void read_name(struct log *log, struct log_record *record)
{
	uint32_t id = cursor_u32(&record->body);

	cursor_take(&record->body, record->type == TYPE_THR_CREATE ? 12 : 4);
	name_task(log, record->time, id, take_path(&record->body));
}

/* Other data may come before the addresses, led by up to four pairs of a type and a length. */
static void skip_parts(const struct log *log, struct cursor *cur)
{
	const uint8_t *parts = cursor_take(cur, 8);

	for (size_t i = 0; parts && i < 8 && parts[i] > 1; i += 2)
		cursor_take(cur, parts[i + 1] * log->pointer);
}

static void read_sample(struct log *log, struct log_record *record)
{
	struct cursor *cur = &record->body, addresses = { 0 };
	struct chain_owner owner = { .pid = cursor_u32(cur) };

	owner.tid = log->generation == FREEBSD_10 ? NO_ID : cursor_u32(cur);
	if (record->type == TYPE_PCSAMPLE)
		addresses = cursor_part(cur, log->pointer);
	owner.source = counter_of(log, cursor_u32(cur));

	uint32_t flags = cursor_u32(cur);

	if (record->type == TYPE_PCSAMPLE)
		flags = flags ? CHAIN_USER : 0;
	if (flags & CHAIN_MULTIPART)
		skip_parts(log, cur);
	if (record->type == TYPE_CALLCHAIN)
		addresses = *cur;
	if (cur->overrun)
		return;

	uint64_t *to = timeline_begin(&log->timeline, 1 + cursor_left(&addresses) / log->pointer);

	*to++ = flags & CHAIN_USER ? CONTEXT_USER : CONTEXT_KERNEL;
	while (cursor_left(&addresses) >= log->pointer) {
		uint64_t address = take_address(log, &addresses);

		*to++ = MIN(address, CONTEXT_LOWEST - 1);
	}
	timeline_sample(&log->timeline, to, owner, record->time, 1, 1);
}

static int read_records(struct log *log, struct cursor *cur, struct error *err)
{
	static void (*const readers[])(struct log *, struct log_record *) = {
		[TYPE_PCSAMPLE] = read_sample,	       [TYPE_PMCALLOCATE] = read_allocate,
		[TYPE_PMCATTACH] = read_attach,	       [TYPE_PROCEXEC] = read_exec,
		[TYPE_PROCFORK] = read_fork,	       [TYPE_MAP_IN] = read_mapping,
		[TYPE_MAP_OUT] = read_mapping,	       [TYPE_CALLCHAIN] = read_sample,
		[TYPE_PMCALLOCATEDYN] = read_allocate, [TYPE_THR_CREATE] = read_name,
		[TYPE_PROC_CREATE] = read_name,
	};

	while (cursor_left(cur)) {
		size_t start = cur->at;
		struct log_record record;

		if (take_record(log, cur, &record, err) < 0)
			return -1;
		log->dropped |= record.type + (log->generation == FREEBSD_10) == TYPE_DROPNOTIFY;
		if (record.type < ARRAY_SIZE(readers) && readers[record.type])
			readers[record.type](log, &record);
		if (cursor_check(&record.body, start, "a record", err) < 0)
			return -1;
	}
	return 0;
}

static int read_log(struct log *log, struct input *in, struct sink *sink, struct error *err)
{
	struct str bytes;

	if (input_all(in, &bytes, err) < 0)
		return -1;

	struct cursor cur = cursor_over(in->path, bytes, starts_log(bytes, true));

	survey(log, cur);
	if (read_records(log, &cur, err) < 0 && format_salvage(log->collector.options, err) < 0)
		return -1;
	if (log->dropped)
		error_warn(err, "%s: the kernel dropped samples while it recorded", in->path);
	/* A system-wide event has a counter on each processor. They share its name. */
	vec_each(counter, &log->counters) {
		vec_add(&log->timeline.sources,
			(struct timeline_source){
				collector_event(&log->collector, counter->name, counter->name),
				counter->period ? counter->period : 1,
			});
	}
	return timeline_emit(&log->timeline, sink, err);
}

static int read_hwpmc(struct input *in, const struct decode_options *options, struct sink *sink,
		      struct error *err)
{
	struct log log = { .timeline.collector = &log.collector };

	collector_init(&log.collector, in->path, options);

	int rc = read_log(&log, in, sink, err);

	pairs_free(&log.counter_ids);
	vec_free(&log.counters);
	timeline_free(&log.timeline);
	collector_free(&log.collector);
	return rc;
}

const struct format format_hwpmc = {
	.name = "hwpmc",
	.probe = probe_hwpmc,
	.read = read_hwpmc,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_UNIT,
};
