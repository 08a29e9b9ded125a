/* Reading the text of `perf script`: putting its lines together into samples. */
#include "format/common/text.h"
#include "format/perf/orphans.h"
#include "format/perf/script_line.h"

/* A distinct line that holds a frame. */
struct script_frame {
	struct frame_text text;
	uint32_t module, id; /* NO_ID until it is met as a real frame */
};

struct script {
	struct collector collector;
	struct names lines;
	VEC(struct script_frame) known; /* for each of those lines */
	struct pairs pids;
	VEC(struct str) processes; /* the name of each */
	struct names strings;	   /* those names, and the events' */
	struct orphans orphans;

	/* The last sample that was kept. */
	uint32_t last_event;
	bool last_had_object;

	/* The sample being read. */
	bool open, wanted;
	struct str event_name; /* as in the text; it points nowhere before the first sample */
	uint32_t event;
	uint64_t period;
	uint32_t own_frame; /* the one on its first line, or NO_ID */
	VEC(uint32_t) chain;
};

static bool probe_script(struct str head)
{
	struct heading heading;
	struct frame_text frame;
	unsigned lines = 0;
	bool after_heading = false;

	if (memchr(head.p, '\0', head.len))
		return false;
	while (head.len && lines < 32) {
		struct str line = script_without_trailer(line_trim(str_cut(&head, '\n')));

		if (!line.len || script_is_comment(line))
			continue;
		lines++;
		if (after_heading && script_parse_frame(line, &frame) &&
		    (frame.object.len || (line.p[0] == '\t' && is_blank(line.p[1]))))
			return true;
		after_heading = script_parse_heading(line, &heading);
		if (after_heading &&
		    ((heading.has_time && heading.event.len) ||
		     (script_parse_frame(heading.rest, &frame) && frame.object.len)))
			return true;
	}
	return false;
}

static bool is_inlined(const struct script_frame *frame)
{
	return str_eq(frame->text.object, STR("inlined"));
}

/* Give @frame its module and its number, as a real function. */
static void place_frame(struct script *script, struct script_frame *frame)
{
	struct collector *collector = &script->collector;
	struct str object = frame->text.object;

	if (str_starts(object, PERF_KERNEL_NAME) ||
	    str_starts(str_basename(object), STR("vmlinux")))
		object = KERNEL_MODULE;
	frame->module = is_inlined(frame)
				? orphans_module(&script->orphans, collector, frame->text.symbol)
				: collector_module(collector, object, STR(""));
	orphans_observe(&script->orphans, frame->module, frame->text.address);
	frame->id = collector_frame(collector, frame->module,
				    (struct frame){ .function = frame->text.symbol });
}

/* The number of the frame that @line describes, or NO_ID. Only a new line is parsed. */
static uint32_t frame_line(struct script *script, struct str line)
{
	uint32_t id = names_find(&script->lines, line);
	struct script_frame frame = { .module = NO_ID, .id = NO_ID };

	if (id != NO_ID || !script_parse_frame(line, &frame.text))
		return id;
	script_parse_frame(names_keep(&script->lines, line), &frame.text);
	vec_add(&script->known, frame);
	return (uint32_t)(script->known.n - 1);
}

/* Inlined frames share the address of the real one after them, unless that is an orphan. */
static void push_chain(struct script *script)
{
	struct collector *collector = &script->collector;
	struct script_frame *known = script->known.v;
	const uint32_t *chain = script->chain.v;

	for (size_t i = 0, real = 0; i < script->chain.n; real = ++i) {
		while (real + 1 < script->chain.n && is_inlined(&known[chain[real]]) &&
		       known[chain[real + 1]].text.address == known[chain[real]].text.address)
			real++;

		struct script_frame *host = &known[chain[real]];

		if (host->id == NO_ID)
			place_frame(script, host);
		for (; i < real; i++)
			collector_push(
				collector,
				collector_frame(
					collector, host->module,
					(struct frame){ .function = known[chain[i]].text.symbol,
							.role = FRAME_INLINE }));
		collector_push(collector, host->id);
	}
}

static bool has_object(const struct script *script, uint32_t frame)
{
	return frame != NO_ID && script->known.v[frame].text.object.len;
}

/* Whether the open sample, at the end of the text, stops short of the object that others have. */
static bool is_cut_short(const struct script *script)
{
	size_t n = script->chain.n;

	if (!script->open || !script->wanted ||
	    has_object(script, n ? script->chain.v[n - 1] : script->own_frame))
		return false;
	if (n > 1)
		return has_object(script, script->chain.v[n - 2]);
	/* A tracepoint has no frame where other events have one. */
	return script->last_had_object &&
	       (n || !script->event_name.len || script->event == script->last_event);
}

static int close_sample(struct script *script, struct error *err)
{
	bool wanted = script->open && script->wanted;

	script->open = false;
	if (!wanted)
		return 0;
	if (!script->chain.n && script->own_frame != NO_ID)
		vec_add(&script->chain, script->own_frame);
	script->last_event = script->event;
	script->last_had_object = script->chain.n && has_object(script, *vec_last(&script->chain));
	push_chain(script);
	return collector_end(&script->collector, script->event, 1, script->period, err);
}

/* A process goes by its main thread's name, or until that is seen by its first thread's. */
static struct str process_name(struct script *script, const struct task *task)
{
	uint32_t id = pairs_add(&script->pids, task->pid, 0);
	bool is_new = id == script->processes.n;

	vec_extend(&script->processes, id + 1);
	if (is_new || (task->pid == task->tid && !str_eq(task->thread, script->processes.v[id])))
		script->processes.v[id] = names_keep(&script->strings, task->thread);
	return script->processes.v[id];
}

static void open_sample(struct script *script, struct heading *heading)
{
	heading->task.process = process_name(script, &heading->task);
	script->open = true;
	script->chain.n = 0;
	/* --show-mmap-events and its kind print other records among the samples. */
	script->wanted = !str_starts(heading->event, STR("PERF_RECORD_")) &&
			 !str_starts(heading->rest, STR("PERF_RECORD_")) &&
			 collector_begin(&script->collector, &heading->task);
	if (!script->wanted)
		return;
	if (!script->event_name.p || !str_eq(heading->event, script->event_name)) {
		script->event_name = names_keep(&script->strings, heading->event);
		script->event = collector_event(&script->collector, heading->event, heading->event);
	}
	script->period = heading->period;
	script->own_frame = frame_line(script, heading->rest);
}

/* Names such as "dd" and "cc1" are hexadecimal too, so what makes a heading is looked for first. */
static bool is_heading(const struct script *script, struct str line, struct heading *heading)
{
	struct frame_text frame;

	if (script->open && line.p[0] == '\t')
		return false;
	if (!script_parse_heading(line, heading))
		return false;
	return !script->open || heading->has_time || !script_parse_frame(line, &frame) ||
	       (heading->task.pid != NO_ID && (heading->event.len || !is_blank(line.p[0])));
}

static int read_line(struct script *script, const struct input *in, struct str line,
		     struct error *err)
{
	struct heading heading;

	line = script_without_trailer(line);
	if (!line.len)
		return close_sample(script, err);
	if (script_is_comment(line))
		return 0;
	if (is_heading(script, line, &heading)) {
		if (close_sample(script, err) < 0)
			return -1;
		open_sample(script, &heading);
		return 0;
	}

	uint32_t frame = script->open ? frame_line(script, line) : NO_ID;

	if (frame != NO_ID)
		vec_add(&script->chain, frame);
	/* Fields such as srcline add an indented line under a frame. */
	else if (!script->open || !is_blank(line.p[0]))
		return error_line(err, in->path, in->line,
				  "neither a sample nor a frame of 'perf script': '%.*s'",
				  STR_BRIEF(str_trim(line)));
	return 0;
}

static int read_script(struct input *in, const struct decode_options *options, struct sink *sink,
		       struct error *err)
{
	struct script script = { 0 };
	struct str line;
	int rc;

	collector_init(&script.collector, in->path, options);
	while ((rc = input_line(in, &line, err)) > 0 && !(rc = read_line(&script, in, line, err)))
		continue;
	if (!rc && is_cut_short(&script)) {
		script.open = false;
		rc = error_line(err, in->path, in->line, "the last sample is cut short");
	}
	if (rc && script.collector.events.n)
		rc = format_salvage(options, err);
	rc = rc ? rc : close_sample(&script, err);
	orphans_settle(&script.orphans, &script.collector);
	rc = rc ? rc : collector_emit(&script.collector, sink, err);
	collector_free(&script.collector);
	names_free(&script.lines);
	vec_free(&script.known);
	pairs_free(&script.pids);
	vec_free(&script.processes);
	names_free(&script.strings);
	vec_free(&script.chain);
	orphans_free(&script.orphans);
	return rc;
}

const struct format format_perf_script = {
	.name = "perf-script",
	.probe = probe_script,
	.read = read_script,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_UNIT,
};
