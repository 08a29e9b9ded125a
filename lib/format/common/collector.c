#include "format/common/collector.h"

#include "base/escape.h"
#include "base/limits.h"

void samples_init(struct samples *samples, const char *path, const struct decode_options *options)
{
	*samples = (struct samples){ .options = options, .path = path };
	tally_init(&samples->tally);
}

void samples_free(struct samples *samples)
{
	vec_free(&samples->modules);
	vec_free(&samples->events);
	vec_free(&samples->stack);
	names_free(&samples->module_names);
	names_free(&samples->event_names);
	tally_free(&samples->tally);
	arena_free(&samples->arena);
}

static uint32_t add_module(struct samples *samples, struct str name)
{
	uint32_t id = names_add(&samples->module_names, name);

	if (id == samples->modules.n)
		vec_add(&samples->modules,
			(struct module_facts){ .path = samples->module_names.keys.v[id] });
	return id;
}

uint32_t samples_module(struct samples *samples, struct str path, struct str build_id)
{
	path = escape(&samples->arena, str_without_dot(path));
	build_id = escape(&samples->arena, build_id);

	uint32_t id = add_module(samples, path);

	if (build_ids_differ(samples->modules.v[id].build_id, build_id))
		id = add_module(samples, arena_printf(&samples->arena, "%.*s (build %.*s)",
						      STR_FMT(path), STR_FMT(build_id)));
	if (!samples->modules.v[id].build_id.len && build_id.len)
		samples->modules.v[id].build_id = arena_copy(&samples->arena, build_id);
	return id;
}

uint32_t samples_frame(struct samples *samples, uint32_t module, struct frame frame)
{
	frame.module = samples->modules.v[module].path;
	frame.anchor = samples->modules.v[module].base;
	frame.function = escape(&samples->arena, frame.function);
	frame.file = escape(&samples->arena, frame.file);
	frame.size = frame.address_kind != ADDRESS_NONE && frame.role == FRAME_RECORDED;
	return tally_frame(&samples->tally, &frame);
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

uint32_t samples_event(struct samples *samples, struct str name, struct str alias)
{
	const choices *chosen = &samples->options->events;
	uint32_t id = names_add(&samples->event_names, unit_name(&samples->arena, name));
	struct str full = samples->event_names.keys.v[id];

	if (id == samples->events.n)
		vec_add(&samples->events, (struct sampled_event){
						  .unit = { .name = full, .div = 1 },
						  .brief = without_modifiers(full),
					  });

	struct sampled_event *event = &samples->events.v[id];

	event->wanted |= is_chosen(chosen, name) || is_chosen(chosen, alias) ||
			 is_chosen(chosen, full) || is_chosen(chosen, event->brief);
	return id;
}

uint32_t samples_clock(struct samples *samples, uint64_t rate)
{
	uint32_t id = samples_event(samples, rate ? STR("seconds") : STR("samples"), STR(""));

	samples->events.v[id].unit.div = rate ? rate : 1;
	return id;
}

static bool is_wanted(const struct decode_options *options, const struct task *task)
{
	bool wanted = !options->pids.n;

	vec_each(pid, &options->pids)
		wanted |= *pid == task->pid;
	return wanted && is_chosen(&options->comms, task->thread);
}

void samples_label(struct samples *samples, struct str key, struct str text)
{
	struct frame label = frame_label(key, escape(&samples->arena, text));

	samples->label = tally_frame(&samples->tally, &label);
}

/* NAME-PID, NAME-PID/TID or NAME, as flame graph tools write them. */
static void label_task(struct samples *samples, const struct task *task)
{
	enum decode_label kind = samples->options->label;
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
	samples_label(samples,
		      kind == LABEL_PROCESS  ? STR("process")
		      : kind == LABEL_THREAD ? STR("thread")
					     : STR("comm"),
		      output_bytes(&text));
	output_free(&text);
}

bool samples_begin(struct samples *samples, const struct task *task)
{
	if (task && !is_wanted(samples->options, task)) {
		samples->passed_over = true;
		return false;
	}
	samples->stack.n = 0;
	samples->label = NO_ID;
	if (task && samples->options->label > LABEL_FILE)
		label_task(samples, task);
	return true;
}

static int add_stack(struct samples *samples, struct record rec, struct error *err)
{
	if (!samples->stack.n)
		samples_push(samples,
			     samples_frame(samples, add_module(samples, UNKNOWN_MODULE),
					   (struct frame){ .function = UNKNOWN_FUNCTION }));
	if (samples->label != NO_ID)
		samples_push(samples, samples->label);
	samples->label = NO_ID;
	if (samples->stack.n > LIMIT_FRAMES)
		return error_set(err, "%s: a stack is deeper than the limit of %zu frames",
				 samples->path, LIMIT_FRAMES);

	rec.depth = samples->stack.n;
	if (tally_add(&samples->tally, &rec, samples->stack.v, err) < 0)
		return error_prefix(err, "%s", samples->path);
	return 0;
}

int samples_end(struct samples *samples, uint32_t event_id, uint64_t count, uint64_t total,
		struct error *err)
{
	struct sampled_event *event = &samples->events.v[event_id];

	if (!event->wanted || !count)
		return 0;
	if (!event->seen)
		event->unit.mul = total / count;
	event->seen = true;
	event->unit.varying |= (u128)event->unit.mul * count != total;
	return add_stack(samples,
			 (struct record){ .count = count_of(total),
					  .unit = { event->unit.name, 1, 1, true },
					  .samples = count_of(count) },
			 err);
}

int samples_end_share(struct samples *samples, uint32_t event_id, uint64_t period, uint64_t total,
		      struct error *err)
{
	struct sampled_event *event = &samples->events.v[event_id];

	if (!event->wanted || !total)
		return 0;
	event->seen = true;
	event->unit = (struct unit){ event->unit.name, period, 1, false };
	return add_stack(samples,
			 (struct record){ .count = (count_of(total) + period / 2) / period,
					  .unit = event->unit },
			 err);
}

static int check_choice(const struct samples *samples, struct error *err)
{
	struct output known = { 0 };
	bool any = !samples->options->events.n;

	vec_each(event, &samples->events) {
		any |= event->wanted;
		output_printf(&known, " %.*s", STR_FMT(event->unit.name));
	}
	if (!any)
		error_set(err, "%s: no event '%.*s'; it has:%.*s", samples->path,
			  STR_FMT(samples->options->events.v[0]), STR_FMT(output_bytes(&known)));
	else if (samples->passed_over && !samples->tally.entries.n)
		error_warn(err, "%s: no sample is of the chosen processes", samples->path);
	output_free(&known);
	return any ? 0 : -1;
}

/* Modifiers stay in a name only where two events differ in nothing else. */
static void settle_names(struct samples *samples)
{
	struct names briefs = { 0 };
	size_t *sharers = mem_zero(samples->events.n, sizeof(*sharers));

	vec_each(event, &samples->events)
		sharers[names_add(&briefs, event->brief)] += event->seen;
	vec_each(event, &samples->events) {
		if (sharers[names_find(&briefs, event->brief)] == 1)
			event->unit.name = event->brief;
	}
	free(sharers);
	names_free(&briefs);
}

static int emit_modules(struct samples *samples, struct sink *sink, struct error *err)
{
	const struct tally *tally = &samples->tally;
	bool *frame_used = mem_zero(tally->frames.n, sizeof(*frame_used));
	bool *module_used = mem_zero(samples->modules.n, sizeof(*module_used));
	int rc = 0;

	vec_each(entry, &tally->entries) {
		for (size_t i = 0; i < entry->depth; i++)
			frame_used[entry->frames[i]] = true;
	}
	for (size_t i = 0; i < tally->frames.n; i++) {
		if (frame_used[i] && tally->frames.v[i].role != FRAME_LABEL)
			module_used[names_find(&samples->module_names, tally->frames.v[i].module)] =
				true;
	}
	for (size_t i = 0; !rc && i < samples->modules.n; i++) {
		struct module_facts module = samples->modules.v[i];

		module.base = STR("");
		if (module_used[i])
			rc = sink_module(sink, &module, err);
	}
	free(frame_used);
	free(module_used);
	return rc;
}

int samples_emit(struct samples *samples, struct sink *sink, struct error *err)
{
	if (check_choice(samples, err) < 0 || emit_modules(samples, sink, err) < 0)
		return -1;
	settle_names(samples);
	for (size_t i = 0; i < samples->tally.entries.n; i++) {
		struct record rec = tally_record(&samples->tally, i);
		struct unit unit =
			samples->events.v[names_find(&samples->event_names, rec.unit.name)].unit;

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
