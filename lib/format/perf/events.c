/* The events of a perf.data file: how their samples are laid out, their ids and their names. */
#include <inttypes.h>

#include "format/perf/perf.h"

enum {
	FLAG_INHERIT = 1,
	FLAG_FREQUENCY = 10,
	FLAG_SAMPLE_ID_ALL = 18,
	FLAG_EXCLUDE_CALLCHAIN_USER = 22,
};

/* The flags are C bit-fields, which big-endian compilers number from the top. */
static bool has_flag(const struct cursor *attr, uint64_t flags, unsigned flag)
{
	return flags >> (attr->big_endian ? 63 - flag : flag) & 1;
}

void perf_add_event(struct perf *perf, struct cursor *attr, struct cursor ids)
{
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
	event.needs_unwinding = has_flag(attr, flags, FLAG_EXCLUDE_CALLCHAIN_USER) &&
				event.sample_type & (SAMPLE_STACK_USER | SAMPLE_BRANCH_STACK);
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

void perf_read_event_names(struct perf *perf, struct cursor *cur)
{
	uint32_t events = cursor_u32(cur), attr_size = cursor_u32(cur);

	for (uint32_t i = 0; i < events && cursor_take(cur, attr_size); i++) {
		uint64_t id_count = cursor_u32(cur);
		struct str name = cursor_text(cur, cursor_u32(cur));
		struct cursor ids = cursor_part(cur, 8 * id_count);
		uint32_t event = id_count ? perf_event_by_id(perf, cursor_u64(&ids)) : NO_ID;

		perf_name_event(perf, event == NO_ID ? i : event, name);
	}
}

/* For recordings that do not name their events. */
static struct str default_name(const struct perf_event *event, struct arena *arena)
{
	static const char *const names[][10] = {
		{ "cycles", "instructions", "cache-references", "cache-misses", "branches",
		  "branch-misses", "bus-cycles", "stalled-cycles-frontend",
		  "stalled-cycles-backend", "ref-cycles" },
		{ "cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations",
		  "minor-faults", "major-faults", "alignment-faults", "emulation-faults", "dummy" },
	};

	if (event->type < ARRAY_SIZE(names) && event->config < ARRAY_SIZE(names[0]))
		return str_of(names[event->type][event->config]);
	return arena_printf(arena, "event-%" PRIu32 "-0x%" PRIx64, event->type, event->config);
}

void perf_finish_events(struct perf *perf)
{
	vec_each(event, &perf->events) {
		struct str plain = default_name(event, &perf->collector.arena);
		uint32_t id = collector_event(&perf->collector,
					      event->name.len ? event->name : plain, plain);

		vec_add(&perf->timeline.sources, (struct timeline_source){ id, 1 });
	}
}
