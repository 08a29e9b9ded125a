/* The text of `perf script`. This file puts its lines together into samples. */
#include <inttypes.h>

#include "format/common/text.h"
#include "format/perf/script_line.h"

/* A distinct line that holds a frame. */
struct frame_line {
	struct frame_text text;
	uint32_t module, frame; /* the collector's numbers; NO_ID until they are needed */
};

/* A frame of the sample being read. */
struct script_frame {
	uint32_t line; /* an index into script.frame_lines */
	bool inlined;
	struct source_text source;
};

struct script {
	struct collector collector;
	struct strings lines;
	VEC(struct frame_line) frame_lines; /* one for each of `lines` */
	struct pairs pids;
	VEC(struct str) processes;  /* the name of each of `pids` */
	struct strings strings;	    /* keeps the names of processes and source files */
	struct strings event_names; /* as in the text */
	VEC(uint32_t) events;	    /* the collector's number for each */
	uint64_t trace_errors;

	/* The last sample that was kept. */
	uint32_t last_event;
	bool last_had_object;

	/* The sample being read. */
	bool open, wanted;
	bool has_event; /* its heading names one */
	uint32_t event;
	uint64_t period;
	VEC(struct script_frame) chain;
	bool has_details;      /* its heading goes on after the event, as a tracepoint's does */
	bool chain_is_heading; /* its one frame is from the heading, and any others replace that */
};

static bool probe_script(struct str head)
{
	struct script_heading heading;
	struct frame_text frame;
	unsigned lines = 0;
	bool after_heading = false;
	bool unended = !memchr(head.p, '\n', head.len); /* it may be cut before its event */

	if (memchr(head.p, '\0', head.len))
		return false;
	while (head.len && lines < 32) {
		struct str line = script_without_trailer(line_trim(str_cut(&head, '\n')));

		if (!line.len || script_is_comment(line) || script_is_trace_error(line))
			continue;
		lines++;
		if (after_heading && script_parse_frame(line, &frame) &&
		    (frame.object.len || (line.p[0] == '\t' && is_blank(line.p[1]))))
			return true;
		after_heading = script_parse_heading(line, &heading);
		if (after_heading &&
		    ((heading.has_time &&
		      (heading.event.len || (unended && heading.task.pid != NO_ID))) ||
		     (script_parse_frame(heading.rest, &frame) && frame.object.len)))
			return true;
	}
	return false;
}

static const struct frame_text *text_of(const struct script *script, size_t index)
{
	return &script->frame_lines.v[script->chain.v[index].line].text;
}

/* Add the frame in @line to the chain, if it holds one. Only a line that is new is parsed. */
static bool add_frame(struct script *script, struct str line)
{
	uint32_t id = strings_find(&script->lines, line);
	struct frame_line parsed = { .module = NO_ID, .frame = NO_ID };

	if (id == NO_ID) {
		if (!script_parse_frame(line, &parsed.text))
			return false;
		script_parse_frame(strings_keep(&script->lines, line), &parsed.text);
		id = (uint32_t)script->frame_lines.n;
		vec_add(&script->frame_lines, parsed);
	}
	if (script->chain_is_heading)
		script->chain.n = 0;
	script->chain_is_heading = false;
	vec_add(&script->chain,
		(struct script_frame){
			.line = id,
			.inlined = str_eq(script->frame_lines.v[id].text.object, STR("inlined")),
		});
	return true;
}

/* Give the last frame the source line in @line, if it holds one. */
static bool add_source(struct script *script, struct str line)
{
	struct source_text source;

	if (!script->chain.n || !script_parse_source(line, &source))
		return false;
	source.file = strings_keep(&script->strings, source.file);
	vec_last(&script->chain)->source = source;
	vec_last(&script->chain)->inlined |= source.inlined;
	return true;
}

/*
 * The module of a real function. perf calls a real function inlined when its name in the debugging
 * information differs from its symbol, and then names no object.
 */
static uint32_t module_of(struct script *script, const struct script_frame *frame)
{
	struct frame_line *line = &script->frame_lines.v[frame->line];
	struct str object = frame->inlined ? UNKNOWN_MODULE : line->text.object;

	if (line->module != NO_ID)
		return line->module;
	if (str_starts(object, PERF_KERNEL_NAME) ||
	    str_starts(str_basename(object), STR("vmlinux")))
		object = KERNEL_MODULE;
	line->module = collector_module(&script->collector, object, STR(""));
	return line->module;
}

static void push_frame(struct script *script, const struct script_frame *frame, uint32_t module,
		       enum frame_role role)
{
	struct frame_line *line = &script->frame_lines.v[frame->line];
	bool reusable = role == FRAME_RECORDED && !frame->source.file.len;
	uint32_t id = reusable ? line->frame : NO_ID;

	if (id == NO_ID)
		id = collector_frame(&script->collector, module,
				     (struct frame){ .function = line->text.symbol,
						     .file = frame->source.file,
						     .line = frame->source.line,
						     .role = role });
	if (reusable)
		line->frame = id;
	collector_push(&script->collector, id);
}

/* Inlined frames come before their real function, and have its address. */
static void push_chain(struct script *script)
{
	struct script_frame *chain = script->chain.v;

	for (size_t first = 0, real = 0; first < script->chain.n; first = ++real) {
		while (real + 1 < script->chain.n && chain[real].inlined &&
		       text_of(script, real + 1)->address == text_of(script, real)->address)
			real++;

		uint32_t module = module_of(script, &chain[real]);

		for (size_t i = first; i <= real; i++) {
			/* Some versions repeat the innermost source line for the outer frames. */
			if (i > first && chain[i].source.line == chain[first].source.line &&
			    str_eq(chain[i].source.file, chain[first].source.file))
				chain[i].source = (struct source_text){};
			push_frame(script, &chain[i], module,
				   i < real ? FRAME_INLINE : FRAME_RECORDED);
		}
	}
}

/* Whether the chain's last frame (@back 1) or the one before (2) exists and has its object. */
static bool has_object(const struct script *script, size_t back)
{
	size_t index = script->chain.n - back;

	return back <= script->chain.n &&
	       (script->chain.v[index].inlined || text_of(script, index)->object.len);
}

/* Whether the text ends within a frame: the last lacks the object that the one before had. */
static bool is_cut_short(const struct script *script)
{
	size_t lines = script->chain_is_heading ? 0 : script->chain.n;

	if (!script->open || !script->wanted || has_object(script, 1))
		return false;
	if (lines > 1)
		return has_object(script, 2);
	/* A tracepoint has no frame where other events have one. */
	return script->last_had_object &&
	       (lines || !script->has_event || script->event == script->last_event);
}

/* perf ends every line. Without a newline, only a frame's object or a tracepoint shows an end. */
static bool is_line_whole(const struct script *script)
{
	if (!script->open || !script->wanted)
		return true;
	if (!script->chain.n)
		return script->has_details;
	return has_object(script, 1) && !vec_last(&script->chain)->source.line;
}

static int close_sample(struct script *script, struct error *err)
{
	bool wanted = script->open && script->wanted;

	script->open = false;
	if (!wanted)
		return 0;
	script->last_event = script->event;
	script->last_had_object = has_object(script, 1);
	push_chain(script);
	return collector_end(&script->collector, script->event, 1, script->period, err);
}

/* A process has its main thread's name or, until that is seen, the name of its first thread. */
static struct str process_name(struct script *script, const struct task *task)
{
	uint32_t id = pairs_add(&script->pids, task->pid, 0);
	bool is_new = id == script->processes.n;

	vec_extend(&script->processes, id + 1);
	if (is_new || (task->pid == task->tid && !str_eq(task->thread, script->processes.v[id])))
		script->processes.v[id] = strings_keep(&script->strings, task->thread);
	return script->processes.v[id];
}

static uint32_t event_of(struct script *script, struct str name)
{
	uint32_t id = strings_add(&script->event_names, name);

	if (id == script->events.n)
		vec_add(&script->events, collector_event(&script->collector, name, name));
	return script->events.v[id];
}

static void open_sample(struct script *script, struct script_heading *heading)
{
	struct collector *collector = &script->collector;

	heading->task.process = process_name(script, &heading->task);
	script->open = true;
	script->chain.n = 0;
	/* --show-mmap-events and its like print other records among the samples. */
	script->wanted = !str_starts(heading->event, STR("PERF_RECORD_")) &&
			 !str_starts(heading->rest, STR("PERF_RECORD_"));
	collector->lacks_times |= script->wanted && !heading->has_time;
	script->wanted = script->wanted && collector_selects(collector, &heading->task);
	if (!script->wanted)
		return;
	collector_begin(collector, &heading->task);
	script->has_event = heading->event.len;
	script->has_details = heading->event.len && heading->rest.len;
	script->event = event_of(script, heading->event);
	script->period = heading->period;
	script->chain_is_heading = add_frame(script, heading->rest);
}

/* Names such as "dd" and "cc1" are hexadecimal too, so a heading is looked for before a frame. */
static bool is_heading(const struct script *script, struct str line, struct script_heading *heading)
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
	struct script_heading heading;

	line = script_without_trailer(line);
	script->trace_errors += script_is_trace_error(line);
	if (!line.len || script_is_trace_error(line) || str_starts(line, STR("PERF_RECORD_")))
		return close_sample(script, err);
	if (script_is_comment(line))
		return 0;
	if (is_heading(script, line, &heading)) {
		if (close_sample(script, err) < 0)
			return -1;
		open_sample(script, &heading);
		return 0;
	}
	/* Other fields, such as srccode, add indented lines that are passed over. */
	if (script->open &&
	    (add_source(script, line) || add_frame(script, line) || is_blank(line.p[0])))
		return 0;
	return error_line(err, in->path, in->line,
			  "neither a sample nor a frame of 'perf script': '%.*s'",
			  STR_BRIEF(str_trim(line)));
}

static int read_lines(struct script *script, struct input *in, struct error *err)
{
	struct str line;
	int rc;

	while ((rc = input_line(in, &line, err)) > 0) {
		/* The text may stop in the blanks that start a frame or a heading. */
		if (in->added_newline && !line.len && is_blank(line.p[0])) {
			script->open &= script->chain_is_heading || script->has_details;
			return error_line(err, in->path, in->line, "the last sample is cut short");
		}
		if (read_line(script, in, line, err) < 0)
			return -1;
	}
	if (rc || (!is_cut_short(script) && (!in->added_newline || is_line_whole(script))))
		return rc;
	script->open = false;
	return error_line(err, in->path, in->line, "the last sample is cut short%s",
			  in->added_newline ? ", or its line lacks a newline" : "");
}

static int read_script(struct input *in, const struct decode_options *options, struct sink *sink,
		       struct error *err)
{
	struct script script = {};

	collector_init(&script.collector, in->path, options);

	int rc = read_lines(&script, in, err);

	if (rc && script.collector.events.n)
		rc = format_salvage(options, err);
	rc = rc ? rc : close_sample(&script, err);
	if (!rc && script.trace_errors)
		error_warn(err, "%s: the hardware trace has gaps: perf reported %" PRIu64 " errors",
			   in->path, script.trace_errors);
	rc = rc ? rc : collector_emit(&script.collector, sink, err);
	collector_free(&script.collector);
	strings_free(&script.lines);
	vec_free(&script.frame_lines);
	pairs_free(&script.pids);
	vec_free(&script.processes);
	strings_free(&script.strings);
	strings_free(&script.event_names);
	vec_free(&script.events);
	vec_free(&script.chain);
	return rc;
}

const struct format format_perf_script = {
	.name = "perf-script",
	.probe = probe_script,
	.read = read_script,
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM | KNOWS_TIME | KNOWS_UNIT,
};
