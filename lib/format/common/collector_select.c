/* How the collector applies the options: which events and tasks to keep, and their labels. */
#include <fnmatch.h>

#include "format/common/collector.h"
#include "stream/clocks.h"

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

	uint32_t id = strings_add(&collector->event_names, unit_name(&collector->arena, name));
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

	uint32_t id = strings_add(&collector->comms, name);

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

		struct output value = {};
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
