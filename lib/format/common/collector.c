#include "format/common/collector.h"

#include "base/escape.h"
#include "base/limits.h"

void collector_init(struct collector *collector, const char *path,
		    const struct decode_options *options)
{
	*collector = (struct collector){ .options = options, .path = path };
	tally_init(&collector->tally);
}

void collector_free(struct collector *collector)
{
	vec_free(&collector->modules);
	vec_free(&collector->events);
	vec_free(&collector->stack);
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

uint32_t collector_event(struct collector *collector, struct str name, struct str alias)
{
	const choices *chosen = &collector->options->events;
	uint32_t id = names_add(&collector->event_names, unit_name(&collector->arena, name));
	struct str full = collector->event_names.keys.v[id];

	if (id == collector->events.n)
		vec_add(&collector->events, (struct sampled_event){
						    .unit = { .name = full, .div = 1 },
						    .brief = without_modifiers(full),
					    });

	struct sampled_event *event = &collector->events.v[id];

	event->wanted |= is_chosen(chosen, name) || is_chosen(chosen, alias) ||
			 is_chosen(chosen, full) || is_chosen(chosen, event->brief);
	return id;
}

uint32_t collector_clock(struct collector *collector, uint64_t rate)
{
	uint32_t id = collector_event(collector, rate ? STR("seconds") : STR("samples"), STR(""));

	collector->events.v[id].unit.div = rate ? rate : 1;
	return id;
}

static bool is_wanted(const struct decode_options *options, const struct task *task)
{
	bool wanted = !options->pids.n;

	vec_each(pid, &options->pids)
		wanted |= *pid == task->pid;
	return wanted && is_chosen(&options->comms, task->thread);
}

void collector_label(struct collector *collector, struct str key, struct str text)
{
	struct frame label = frame_label(key, escape(&collector->arena, text));

	collector->label = tally_frame(&collector->tally, &label);
}

/* NAME-PID, NAME-PID/TID or NAME, as flame graph tools write them. */
static void label_task(struct collector *collector, const struct task *task)
{
	enum decode_label kind = collector->options->label;
	struct str name = kind == LABEL_PROCESS ? task->process : task->thread;
	struct output text = { 0 };

	output_str(&text, name.len ? name : UNKNOWN_FUNCTION);
	if (kind != LABEL_COMM && task->pid != NO_ID) {
		output_char(&text, '-');
		output_decimal(&text, task->pid);
	}
	if (kind == LABEL_THREAD && task->tid != NO_ID) {
		output_char(&text, '/');
		output_decimal(&text, task->tid);
	}
	collector_label(collector,
			kind == LABEL_PROCESS  ? STR("process")
			: kind == LABEL_THREAD ? STR("thread")
					       : STR("comm"),
			output_bytes(&text));
	output_free(&text);
}

bool collector_begin(struct collector *collector, const struct task *task)
{
	if (task && !is_wanted(collector->options, task)) {
		collector->passed_over = true;
		return false;
	}
	collector->stack.n = 0;
	collector->label = NO_ID;
	if (task && collector->options->label > LABEL_FILE)
		label_task(collector, task);
	return true;
}

static int add_stack(struct collector *collector, struct record rec, struct error *err)
{
	if (!collector->stack.n)
		collector_push(collector,
			       collector_frame(collector, add_module(collector, UNKNOWN_MODULE),
					       (struct frame){ .function = UNKNOWN_FUNCTION }));
	if (collector->label != NO_ID)
		collector_push(collector, collector->label);
	collector->label = NO_ID;
	if (collector->stack.n > LIMIT_FRAMES)
		return error_set(err, "%s: a stack is deeper than the limit of %zu frames",
				 collector->path, LIMIT_FRAMES);

	rec.depth = collector->stack.n;
	if (tally_add(&collector->tally, &rec, collector->stack.v, err) < 0)
		return error_prefix(err, "%s", collector->path);
	return 0;
}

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

static int check_choice(const struct collector *collector, struct error *err)
{
	struct output known = { 0 };
	bool any = !collector->options->events.n;

	vec_each(event, &collector->events) {
		any |= event->wanted;
		output_printf(&known, " %.*s", STR_FMT(event->unit.name));
	}
	if (!any)
		error_set(err, "%s: no event '%.*s'; it has:%.*s", collector->path,
			  STR_FMT(collector->options->events.v[0]), STR_FMT(output_bytes(&known)));
	else if (collector->passed_over && !collector->tally.entries.n)
		error_warn(err, "%s: no sample is of the chosen processes", collector->path);
	output_free(&known);
	return any ? 0 : -1;
}

/* Modifiers stay in a name only where two events differ in nothing else. */
static void settle_names(struct collector *collector)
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

static int emit_modules(struct collector *collector, struct sink *sink, struct error *err)
{
	const struct tally *tally = &collector->tally;
	bool *frame_used = mem_zero(tally->frames.n, sizeof(*frame_used));
	bool *module_used = mem_zero(collector->modules.n, sizeof(*module_used));
	int rc = 0;

	vec_each(entry, &tally->entries) {
		for (size_t i = 0; i < entry->depth; i++)
			frame_used[entry->frames[i]] = true;
	}
	for (size_t i = 0; i < tally->frames.n; i++) {
		if (frame_used[i] && tally->frames.v[i].role != FRAME_LABEL)
			module_used[names_find(&collector->module_names,
					       tally->frames.v[i].module)] = true;
	}
	for (size_t i = 0; !rc && i < collector->modules.n; i++) {
		struct module_facts module = collector->modules.v[i];

		module.base = STR("");
		if (module_used[i])
			rc = sink_module(sink, &module, err);
	}
	free(frame_used);
	free(module_used);
	return rc;
}

int collector_emit(struct collector *collector, struct sink *sink, struct error *err)
{
	if (check_choice(collector, err) < 0 || emit_modules(collector, sink, err) < 0)
		return -1;
	settle_names(collector);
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
