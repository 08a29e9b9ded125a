/* The events of a recording: how their samples are laid out, their ids and their names. */
#include <inttypes.h>

#include "format/perf/perf.h"

enum {
	FLAG_INHERIT = 1,
	FLAG_FREQUENCY = 10,
	FLAG_SAMPLE_ID_ALL = 18,
};

/* The offsets of the fields that later kernels added to perf_event_attr. */
enum {
	ATTR_BRANCH_SAMPLE_TYPE = 72,
	ATTR_USER_REGISTERS = 80,
	ATTR_MAX_STACK = 108,
};

/* The default of kernel.perf_event_max_stack. */
#define DEFAULT_MAX_STACK 127

/* The flags are C bit-fields, which big-endian compilers number from the top. */
static bool has_flag(const struct cursor *attr, uint64_t flags, unsigned flag)
{
	return flags >> (attr->big_endian ? 63 - flag : flag) & 1;
}

static enum perf_stacks stacks_of(const struct perf_event *event)
{
	uint64_t has = event->sample_type;

	if (has & SAMPLE_STACK_USER)
		return STACKS_DWARF;
	if (has & SAMPLE_BRANCH_STACK && event->branch_sample_type & BRANCH_CALL_STACK)
		return STACKS_LBR;
	return has & SAMPLE_REGS_USER && has & SAMPLE_CALLCHAIN ? STACKS_CHAIN_AND_REGS
								: STACKS_CHAIN;
}

void perf_add_event(struct perf *perf, struct cursor *attr, struct cursor ids)
{
	struct cursor whole = *attr;
	struct perf_event event = { .type = cursor_u32(attr) };

	cursor_u32(attr);
	event.config = cursor_u64(attr);
	event.period = cursor_u64(attr);
	event.sample_type = cursor_u64(attr);
	event.read_format = cursor_u64(attr);

	uint64_t flags = cursor_u64(attr);

	if (has_flag(attr, flags, FLAG_FREQUENCY) || !event.period)
		event.period = 1;
	event.inherit = has_flag(attr, flags, FLAG_INHERIT);
	event.sample_id_all = has_flag(attr, flags, FLAG_SAMPLE_ID_ALL);
	event.branch_sample_type = perf_peek(&whole, ATTR_BRANCH_SAMPLE_TYPE);
	event.user_registers = perf_peek(&whole, ATTR_USER_REGISTERS);
	cursor_take(&whole, ATTR_MAX_STACK);
	event.max_stack = (unsigned)cursor_uint(&whole, 2);
	event.max_stack = event.max_stack ? event.max_stack : DEFAULT_MAX_STACK;
	event.stacks = stacks_of(&event);
	while (!ids.overrun && cursor_left(&ids) >= 8) {
		if (pairs_add(&perf->ids, cursor_u64(&ids), 0) == perf->id_events.n)
			vec_add(&perf->id_events, (uint32_t)perf->events.n);
	}
	vec_add(&perf->events, event);
}

uint32_t perf_event_by_id(const struct perf *perf, uint64_t id)
{
	uint32_t found = pairs_find(&perf->ids, id, 0);

	return found == NO_ID ? NO_ID : perf->id_events.v[found];
}

void perf_name_event(struct perf *perf, uint32_t event, struct str name)
{
	if (event < perf->events.n)
		perf->events.v[event].name = arena_copy(&perf->collector.arena, name);
}

/* Unwinding needs the build ids and the machine. Off-CPU time is known by its event's name. */
bool perf_needs_features(const struct perf *perf)
{
	constexpr unsigned TYPE_SOFTWARE = 1;
	constexpr unsigned CONFIG_BPF_OUTPUT = 10;

	vec_each(event, &perf->events) {
		if (event->stacks != STACKS_CHAIN ||
		    (event->type == TYPE_SOFTWARE && event->config == CONFIG_BPF_OUTPUT))
			return true;
	}
	return false;
}

/* The name of an event that the recording does not name. */
static struct str default_name(const struct perf_event *event, struct arena *arena)
{
	static const char *const names[][10] = {
		{ "cycles", "instructions", "cache-references", "cache-misses", "branches",
		  "branch-misses", "bus-cycles", "stalled-cycles-frontend",
		  "stalled-cycles-backend", "ref-cycles" },
		{ "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		  "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy" },
	};
	/* On a hybrid processor, the upper half of a hardware event says which cores it is for. */
	uint64_t number = event->type ? event->config : (uint32_t)event->config;

	if (event->type < ARRAY_SIZE(names) && number < ARRAY_SIZE(names[0]))
		return str_of(names[event->type][number]);
	return arena_printf(arena, "event-%" PRIu32 "-0x%" PRIx64, event->type, event->config);
}

void perf_declare_events(struct perf *perf)
{
	while (perf->chains.counters.n < perf->events.n) {
		const struct perf_event *event = &perf->events.v[perf->chains.counters.n];
		struct str alias = default_name(event, &perf->collector.arena);
		struct str name = event->name.len ? event->name : alias;

		vec_add(&perf->chains.counters,
			(struct chain_counter){ collector_event(&perf->collector, name, alias),
						1 });
	}
}
