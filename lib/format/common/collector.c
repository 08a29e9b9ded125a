#include "format/common/collector.h"

#include "base/escape.h"
#include "base/limits.h"

void collector_init(struct collector *collector, const char *path,
		    const struct decode_options *options)
{
	*collector = (struct collector){ .options = options, .path = path, .default_event = NO_ID };
	tally_init(&collector->tally);
}

void collector_free(struct collector *collector)
{
	vec_free(&collector->modules);
	vec_free(&collector->events);
	vec_free(&collector->stack);
	vec_free(&collector->labels);
	strings_free(&collector->comms);
	vec_free(&collector->comm_wanted);
	strings_free(&collector->module_names);
	strings_free(&collector->event_names);
	tally_free(&collector->tally);
	arena_free(&collector->arena);
}

static uint32_t add_module(struct collector *collector, struct str name)
{
	uint32_t id = strings_add(&collector->module_names, name);

	if (id == collector->modules.n)
		vec_add(&collector->modules,
			(struct module_facts){ .path = collector->module_names.keys.v[id] });
	return id;
}

uint32_t collector_module(struct collector *collector, struct str path, struct str build_id)
{
	path = escape(&collector->arena, str_without_dot(path));
	build_id = escape(&collector->arena, build_id);

	uint32_t id = add_module(collector, path);

	if (build_ids_differ(collector->modules.v[id].build_id, build_id))
		id = add_module(collector, arena_printf(&collector->arena, "%.*s (build %.*s)",
							STR_FMT(path), STR_FMT(build_id)));
	if (!collector->modules.v[id].build_id.len && build_id.len)
		collector->modules.v[id].build_id = arena_copy(&collector->arena, build_id);
	return id;
}

/* The tally keeps its own copies of the strings, so the escaped ones can go at once. */
static uint32_t add_frame(struct collector *collector, struct frame frame)
{
	struct arena escaped = {};

	if (frame.role == FRAME_LABEL)
		frame.module = escape(&escaped, frame.module);
	frame.function = escape(&escaped, frame.function);
	frame.file = escape(&escaped, frame.file);

	uint32_t id = tally_frame(&collector->tally, &frame);

	arena_free(&escaped);
	return id;
}

uint32_t collector_frame(struct collector *collector, uint32_t module, struct frame frame)
{
	frame.module = collector->modules.v[module].path;
	frame.anchor = collector->modules.v[module].base;
	frame.size = frame.address_kind != ADDRESS_NONE && frame.role == FRAME_RECORDED;
	return add_frame(collector, frame);
}

void collector_add_label(struct collector *collector, struct frame label)
{
	vec_add(&collector->labels, add_frame(collector, label));
}

static uint32_t placeholder(struct collector *collector, struct str function)
{
	return collector_frame(collector, add_module(collector, UNKNOWN_MODULE),
			       (struct frame){ .function = function });
}

uint32_t collector_truncated_frame(struct collector *collector)
{
	return placeholder(collector, TRUNCATED_FUNCTION);
}

/* The sampled frame keeps the frames that are inlined in it, and any labels stay. */
static void drop_callers(struct collector *collector)
{
	size_t kept = 0;
	bool sampled = false;

	vec_each(id, &collector->stack) {
		enum frame_role role = collector->tally.frames.v[*id].role;

		if (!sampled || role == FRAME_LABEL)
			collector->stack.v[kept++] = *id;
		sampled |= role == FRAME_RECORDED;
	}
	collector->stack.n = kept;
}

static int add_stack(struct collector *collector, struct record rec, struct error *err)
{
	if (!collector->stack.n)
		collector_push(collector, placeholder(collector, UNKNOWN_FUNCTION));
	if (collector->options->no_callers)
		drop_callers(collector);
	vec_each(label, &collector->labels)
		collector_push(collector, *label);
	collector->labels.n = 0;
	if (collector->stack.n > LIMIT_FRAMES)
		return error_set(err, "%s: a stack is deeper than the limit of %zu frames",
				 collector->path, LIMIT_FRAMES);

	rec.depth = collector->stack.n;
	if (tally_add(&collector->tally, &rec, collector->stack.v, err) < 0)
		return error_prefix(err, "%s", collector->path);
	return 0;
}

/* Whether an event's period varies is known only at the end, so it is counted as if it did. */
int collector_end(struct collector *collector, uint32_t event_id, uint64_t count, uint64_t total,
		  struct error *err)
{
	struct sampled_event *event = &collector->events.v[event_id];

	if (!event->wanted || !count)
		return 0;
	if (!event->seen)
		event->unit.mul = total / count;
	event->seen = true;
	event->unit.varying |= (u128)event->unit.mul * count != total;
	return add_stack(collector,
			 (struct record){ .count = count_of(total),
					  .unit = { event->unit.name, 1, 1, true },
					  .samples = count_of(count) },
			 err);
}

int collector_end_share(struct collector *collector, uint32_t event_id, uint64_t period,
			uint64_t total, struct error *err)
{
	struct sampled_event *event = &collector->events.v[event_id];

	if (!event->wanted || !total)
		return 0;
	event->seen = true;
	event->unit = (struct unit){ event->unit.name, period, 1, false };
	return add_stack(collector,
			 (struct record){ .count = (count_of(total) + period / 2) / period,
					  .unit = event->unit },
			 err);
}
