#include "format/common/collector.h"

#include <fnmatch.h>

#include "base/escape.h"
#include "base/limits.h"
#include "stream/clocks.h"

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
	names_free(&collector->comms);
	vec_free(&collector->comm_wanted);
	names_free(&collector->module_names);
	names_free(&collector->event_names);
	tally_free(&collector->tally);
	arena_free(&collector->arena);
}

static uint32_t add_module(struct collector *collector, struct str name)
{
	uint32_t id = names_add(&collector->module_names, name);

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

uint32_t collector_frame(struct collector *collector, uint32_t module, struct frame frame)
{
	frame.module = collector->modules.v[module].path;
	frame.anchor = collector->modules.v[module].base;
	frame.function = escape(&collector->arena, frame.function);
	frame.file = escape(&collector->arena, frame.file);
	frame.size = frame.address_kind != ADDRESS_NONE && frame.role == FRAME_RECORDED;
	return tally_frame(&collector->tally, &frame);
}

static bool is_chosen(const choices *chosen, struct str name)
{
	vec_each(choice, chosen) {
		if (str_eq(*choice, name))
			return true;
	}
	return !chosen->n;
}

/* "cycles:ppp" is cycles, and "cpu/cycles/u" is cpu/cycles. */
static struct str without_modifiers(struct str name)
{
	for (size_t end = name.len; end > 1; end--) {
		if (name.p[end - 1] == ':' || name.p[end - 1] == '/')
			name.len = end - 1;
		else if (!name.p[end - 1] || !strchr("ukhIGHpPSDWebRX", name.p[end - 1]))
			break;
	}
	return name;
}

/*
 * perf records an event once for each kind of core of a hybrid processor, under names such as
 * "cpu_core/cycles/u" and "cpu_atom/cycles/u". This gives both the name "cycles:u". Events with
 * terms, as in "cpu_core/event=0x3c/", mean different things on different cores and stay apart.
 */
static struct str for_all_cores(struct arena *arena, struct str name)
{
	static const char *const cores[] = { "cpu_", "armv8_", "armv9_", "apple_" };
	struct str modifiers = name, pmu = str_cut(&modifiers, '/');
	struct str event = str_cut(&modifiers, '/');

	for (size_t i = 0; event.len && i < ARRAY_SIZE(cores); i++) {
		if (str_starts(pmu, str_of(cores[i])) && !memchr(event.p, '=', event.len))
			return arena_printf(arena, "%.*s%s%.*s", STR_FMT(event),
					    modifiers.len ? ":" : "", STR_FMT(modifiers));
	}
	return name;
}

/* Whether --event has @name, as it stands or as a unit, with or without its modifiers. */
static bool is_event_chosen(struct collector *collector, struct str name)
{
	const choices *chosen = &collector->options->events;
	struct str unit = unit_name(&collector->arena, name);

	return is_chosen(chosen, name) || is_chosen(chosen, without_modifiers(name)) ||
	       is_chosen(chosen, unit) || is_chosen(chosen, without_modifiers(unit));
}

uint32_t collector_event(struct collector *collector, struct str name, struct str alias)
{
	const choices *chosen = &collector->options->events;

	/* One kind of core stays apart if the user asked for it by name. */
	if (!chosen->n || !is_event_chosen(collector, name))
		name = for_all_cores(&collector->arena, name);

	uint32_t id = names_add(&collector->event_names, unit_name(&collector->arena, name));
	struct str full = collector->event_names.keys.v[id];

	if (id == collector->events.n)
		vec_add(&collector->events, (struct sampled_event){
						    .unit = { .name = full, .div = 1 },
						    .brief = without_modifiers(full),
					    });
	collector->events.v[id].wanted |=
		is_event_chosen(collector, name) || is_chosen(chosen, alias);
	return id;
}

uint32_t collector_clock(struct collector *collector, uint64_t rate)
{
	uint32_t id = collector_event(collector, rate ? STR("seconds") : STR("samples"), STR(""));

	collector->events.v[id].unit.div = rate ? rate : 1;
	return id;
}

static bool is_pid_chosen(const struct decode_options *options, uint32_t pid)
{
	vec_each(chosen, &options->pids) {
		if (*chosen == pid)
			return true;
	}
	return !options->pids.n;
}

/* A name also matches itself, whatever it would mean as a pattern. */
static bool is_comm_chosen(struct collector *collector, struct str name)
{
	const choices *patterns = &collector->options->comms;

	if (!patterns->n)
		return true;

	uint32_t id = names_add(&collector->comms, name);

	if (id == collector->comm_wanted.n) {
		bool wanted = is_chosen(patterns, name);

		vec_each(pattern, patterns)
			wanted |= !fnmatch(arena_copy(&collector->arena, *pattern).p,
					   collector->comms.keys.v[id].p, 0);
		vec_add(&collector->comm_wanted, wanted);
	}
	return collector->comm_wanted.v[id];
}

static uint64_t since_first(const struct collector *collector, uint64_t time)
{
	return time - MIN(time, collector->first_time);
}

uint64_t collector_second(const struct collector *collector, uint64_t time)
{
	return since_first(collector, time) / NANOSECONDS_PER_SECOND;
}

bool collector_selects(struct collector *collector, const struct task *task)
{
	const struct decode_options *options = collector->options;

	if (!collector->has_first_time)
		collector->first_time = task->time;
	collector->has_first_time = true;

	uint64_t time = since_first(collector, task->time);
	bool selected =
		(!options->time_to || (options->time_from <= time && time < options->time_to)) &&
		is_pid_chosen(options, task->pid) && is_comm_chosen(collector, task->thread);

	collector->left_out |= !selected;
	return selected;
}

void collector_add_label(struct collector *collector, struct frame label)
{
	label.module = escape(&collector->arena, label.module);
	label.function = escape(&collector->arena, label.function);
	label.file = escape(&collector->arena, label.file);
	vec_add(&collector->labels, tally_frame(&collector->tally, &label));
}

/* NAME, NAME-PID or NAME-PID/TID, as other flame graph tools write them. */
static void write_task(struct output *text, struct str name, uint32_t pid, uint32_t tid)
{
	output_str(text, name.len ? name : UNKNOWN_FUNCTION);
	if (pid != NO_ID) {
		output_char(text, '-');
		output_decimal(text, pid);
	}
	if (tid != NO_ID) {
		output_char(text, '/');
		output_decimal(text, tid);
	}
}

/* Write the value that @task has for one @label, and return its key. */
static struct str write_label(const struct collector *collector, unsigned label,
			      const struct task *task, struct output *text)
{
	switch (label) {
	case LABEL_TIME:
		output_decimal(text, collector_second(collector, task->time));
		return STR("time");
	case LABEL_THREAD:
		write_task(text, task->thread, task->pid, task->tid);
		return STR("thread");
	case LABEL_COMM:
		write_task(text, task->thread, NO_ID, NO_ID);
		return STR("comm");
	default:
		write_task(text, task->process, task->pid, NO_ID);
		return STR("process");
	}
}

/* The narrowest label comes first, so that a flame graph has the widest at its root. */
static void label_task(struct collector *collector, unsigned labels, const struct task *task,
		       struct frame (*make)(struct str key, struct str value))
{
	static const unsigned order[] = { LABEL_TIME, LABEL_THREAD, LABEL_COMM, LABEL_PROCESS };

	for (size_t i = 0; i < ARRAY_SIZE(order); i++) {
		if (!(labels & order[i]))
			continue;

		struct output value = { 0 };
		struct str key = write_label(collector, order[i], task, &value);

		collector_add_label(collector, make(key, output_bytes(&value)));
		output_free(&value);
	}
}

void collector_tag_task(struct collector *collector, unsigned labels, const struct task *task)
{
	label_task(collector, labels, task, frame_tag);
}

void collector_begin(struct collector *collector, const struct task *task)
{
	collector->stack.n = collector->labels.n = 0;
	if (task)
		label_task(collector, collector->options->labels, task, frame_label);
}

static void push_placeholder(struct collector *collector, struct str function)
{
	collector_push(collector, collector_frame(collector, add_module(collector, UNKNOWN_MODULE),
						  (struct frame){ .function = function }));
}

void collector_truncate(struct collector *collector)
{
	push_placeholder(collector, TRUNCATED_FUNCTION);
}

static int add_stack(struct collector *collector, struct record rec, struct error *err)
{
	if (!collector->stack.n)
		push_placeholder(collector, UNKNOWN_FUNCTION);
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

/* Fail or warn if the options ask for something that the file does not have. */
static int check_options(const struct collector *collector, struct error *err)
{
	const struct decode_options *options = collector->options;
	struct output known = { 0 };
	bool any = !options->events.n;

	if (collector->lacks_times && decode_needs_times(options))
		return error_set(err,
				 "%s: --time and --label time need times, which its samples lack",
				 collector->path);
	vec_each(event, &collector->events) {
		any |= event->wanted;
		output_printf(&known, " %.*s", STR_FMT(event->unit.name));
	}
	if (!any)
		error_set(err, "%s: no event '%.*s'; it has:%.*s", collector->path,
			  STR_FMT(options->events.v[0]), STR_FMT(output_bytes(&known)));
	else if (collector->left_out && !collector->tally.entries.n)
		error_warn(err, "%s: no sample is of the chosen %s", collector->path,
			   !options->time_to			 ? "processes"
			   : options->pids.n || options->comms.n ? "processes and time"
								 : "time");
	output_free(&known);
	return any ? 0 : -1;
}

/* Drop the modifiers from the events' names, except where two differ in nothing else. */
static void shorten_names(struct collector *collector)
{
	struct names briefs = { 0 };
	size_t *sharers = mem_zero(collector->events.n, sizeof(*sharers));

	vec_each(event, &collector->events)
		sharers[names_add(&briefs, event->brief)] += event->seen;
	vec_each(event, &collector->events) {
		if (sharers[names_find(&briefs, event->brief)] == 1)
			event->unit.name = event->brief;
	}
	free(sharers);
	names_free(&briefs);
}

/* Only modules that have a frame are described, in the order of their first frames. */
static int emit_modules(struct collector *collector, struct sink *sink, struct error *err)
{
	const struct tally *tally = &collector->tally;
	bool *frame_used = mem_zero(tally->frames.n, sizeof(*frame_used));
	bool *emitted = mem_zero(collector->modules.n, sizeof(*emitted));
	int rc = 0;

	vec_each(entry, &tally->entries) {
		for (size_t i = 0; i < entry->depth; i++)
			frame_used[entry->frames[i]] = true;
	}
	for (size_t i = 0; !rc && i < tally->frames.n; i++) {
		if (!frame_used[i] || tally->frames.v[i].role == FRAME_LABEL)
			continue;

		uint32_t id = names_find(&collector->module_names, tally->frames.v[i].module);
		struct module_facts module = collector->modules.v[id];

		module.base = STR("");
		rc = emitted[id] ? 0 : sink_module(sink, &module, err);
		emitted[id] = true;
	}
	free(frame_used);
	free(emitted);
	return rc;
}

/* A default matters only where there is a choice. */
static int emit_default_unit(const struct collector *collector, struct sink *sink,
			     struct error *err)
{
	size_t wanted = 0;

	vec_each(event, &collector->events)
		wanted += event->wanted;
	if (wanted < 2 || collector->default_event == NO_ID)
		return 0;

	const struct sampled_event *event = &collector->events.v[collector->default_event];
	struct fact fact = { .kind = FACT_DEFAULT_UNIT, .default_unit = event->unit.name };

	return event->wanted ? sink_fact(sink, &fact, err) : 0;
}

int collector_emit(struct collector *collector, struct sink *sink, struct error *err)
{
	if (check_options(collector, err) < 0)
		return -1;
	shorten_names(collector);
	if (emit_default_unit(collector, sink, err) < 0 || emit_modules(collector, sink, err) < 0)
		return -1;
	for (size_t i = 0; i < collector->tally.entries.n; i++) {
		struct record rec = tally_record(&collector->tally, i);
		struct unit unit =
			collector->events.v[names_find(&collector->event_names, rec.unit.name)]
				.unit;

		if (unit.varying) {
			rec.unit.name = unit.name;
			rec.unit.div = unit.div;
		} else {
			rec.count = record_samples(&rec);
			rec.unit = unit;
		}
		if (sink_record(sink, &rec, err) < 0)
			return -1;
	}
	return 0;
}
