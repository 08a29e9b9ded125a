/*
 * The text that `perf script` prints. A sample is a line
 *
 *	COMM [PID/]TID [CPU] TIME: PERIOD EVENT: ADDRESS SYMBOL+0xOFFSET (OBJECT)
 *
 * of which any field may be missing. With call chains the frames have a line each, and a blank line
 * ends them. Addresses are dropped: they are file offsets in some versions and modes and run-time
 * addresses in others, and the text does not say which.
 */
#include <ctype.h>

#include "format/perf/orphans.h"
#include "format/samples.h"
#include "format/text.h"

struct heading {
	struct task task;
	struct str event;
	uint64_t period;
	bool has_time;
	struct str rest; /* what follows the event */
};

struct script_frame {
	uint64_t address;
	struct str symbol, object;
	uint32_t module, id; /* NO_ID until it is met as a real frame */
};

struct script {
	struct samples samples;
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

static bool parse_id(struct str text, uint32_t *id)
{
	uint64_t value = NO_ID;
	bool parsed = str_eq(text, STR("-1")) || (parse_decimal(text, &value) && value < NO_ID);

	*id = (uint32_t)value;
	return parsed;
}

static bool parse_ids(struct str word, struct task *task)
{
	struct str tid = word, pid = str_cut(&tid, '/');

	return parse_id(pid, &task->pid) && parse_id(pid.len < word.len ? tid : pid, &task->tid);
}

static bool is_cpu(struct str word)
{
	return word.len > 2 && word.p[0] == '[' && word.p[word.len - 1] == ']' &&
	       parse_id((struct str){ word.p + 1, word.len - 2 }, &(uint32_t){ 0 });
}

static bool is_time(struct str word)
{
	uint64_t value;

	if (!str_ends(word, STR(":")))
		return false;
	word.len--;
	return parse_decimal(str_cut(&word, '.'), &value) && parse_decimal(word, &value);
}

/* What precedes the time: a name, which may hold spaces and digits, then ids and a processor. */
static void parse_task(struct str text, struct task *task)
{
	struct str rest = text = str_trim(text);

	if (is_cpu(take_last_word(&rest)))
		text = rest;
	rest = text;
	if (parse_ids(take_last_word(&rest), task))
		text = rest;
	else
		task->pid = task->tid = NO_ID;
	task->thread = task->process = text;
}

/* The period and the event, if they start @text, and what is left. */
static void parse_event(struct str text, struct heading *heading)
{
	struct str rest = text, word = str_word(&rest);
	bool has_period = parse_decimal(word, &heading->period);
	struct str after_period = rest;

	if (has_period)
		word = str_word(&rest);
	if (str_ends(word, STR(":")) && word.len > 1) {
		heading->event = (struct str){ word.p, word.len - 1 };
		text = rest;
	} else if (has_period && (!word.len || parse_hex(word, &(uint64_t){ 0 }))) {
		text = after_period;
	} else {
		has_period = false;
	}
	heading->period = has_period ? heading->period : 1;
	heading->rest = str_trim(text);
}

/* A heading is anchored by its time or, failing that, by its event. */
static bool parse_heading(struct str line, struct heading *heading)
{
	struct str event = { 0 }, rest = line, word;

	*heading = (struct heading){ 0 };
	while ((word = str_word(&rest)).len && !is_time(word)) {
		if (!event.len && word.len > 1 && word.p[word.len - 1] == ':')
			event = word;
	}
	heading->has_time = word.len;
	if (heading->has_time) {
		parse_task(str_between(line.p, word.p), &heading->task);
		parse_event(rest, heading);
		return true;
	}

	const char *end = line.p + line.len;
	struct str task = str_trim(str_between(line.p, event.len ? event.p : end));

	/* Of two numbers, the second is the period, if perf's padding shows that it is one. */
	rest = task;
	word = take_last_word(&rest);
	parse_task(rest, &heading->task);
	if (heading->task.pid != NO_ID && word.len && isdigit((unsigned char)word.p[0]) &&
	    (word.p + word.len) - (rest.p + rest.len) > 10) {
		parse_event(str_between(word.p, end), heading);
		return true;
	}
	parse_task(task, &heading->task);
	parse_event(event.len ? str_between(event.p, end) : STR(""), heading);
	return event.len || heading->task.pid != NO_ID;
}

/* The parenthesis that the last byte of @text closes, if it starts a word. */
static const char *object_start(struct str text)
{
	size_t depth = 0;

	for (size_t i = str_ends(text, STR(")")) ? text.len : 0; i--;) {
		depth += text.p[i] == ')';
		if (text.p[i] == '(' && !--depth)
			return !i || is_blank(text.p[i - 1]) ? text.p + i : NULL;
	}
	return NULL;
}

/* Without its offset. The cold part of a function is that function. */
static struct str function_of(struct str symbol)
{
	const char *plus = memrchr(symbol.p, '+', symbol.len), *end = symbol.p + symbol.len;
	uint64_t number;

	if (plus && str_starts(str_between(plus, end), STR("+0x")) &&
	    parse_hex(str_between(plus + 1, end), &number))
		symbol = str_between(symbol.p, plus);

	const char *cold = memmem(symbol.p, symbol.len, ".cold", 5);
	struct str after = cold ? str_between(cold + 5, symbol.p + symbol.len) : STR("");

	if (cold &&
	    (!after.len || (after.p[0] == '.' && parse_decimal(str_from(after, 1), &number))))
		symbol = str_between(symbol.p, cold);
	return symbol.len ? symbol : UNKNOWN_FUNCTION;
}

static bool parse_frame(struct str line, struct script_frame *frame)
{
	const char *end = line.p + line.len;

	if (!parse_hex(str_word(&line), &frame->address))
		return false;

	const char *open = object_start(line);

	frame->object = open ? str_between(open + 1, end - 1) : STR("");
	frame->symbol = function_of(str_trim(open ? str_between(line.p, open) : line));
	return true;
}

/* A thread's name may start with "#" too. */
static bool is_comment(struct str line)
{
	struct heading heading;

	if (line.p[0] != '#')
		return false;
	if (!parse_heading(line, &heading) || heading.task.pid == NO_ID)
		return true;
	if (str_starts(heading.task.thread, STR("# ")))
		return true;
	return !heading.has_time && !heading.event.len;
}

/* @line without the fields after a sample's frames, which fill the blank line after a chain. */
static struct str without_trailer(struct str line)
{
	if (!line.len || line.p[0] == '\t')
		return line;
	for (struct str rest = line; rest.len;) {
		struct str before = str_cut(&rest, ':');

		if ((str_ends(before, STR(" ilen")) || str_ends(before, STR(" insn"))) &&
		    str_starts(rest, STR(" ")))
			return line_trim(str_between(line.p, rest.p - STR(" insn:").len));
	}
	return line;
}

static bool probe_script(struct str head)
{
	struct heading heading;
	struct script_frame frame;
	unsigned lines = 0;
	bool after_heading = false;

	if (memchr(head.p, '\0', head.len))
		return false;
	while (head.len && lines < 32) {
		struct str line = without_trailer(line_trim(str_cut(&head, '\n')));

		if (!line.len || is_comment(line))
			continue;
		lines++;
		if (after_heading && parse_frame(line, &frame) &&
		    (frame.object.len || (line.p[0] == '\t' && is_blank(line.p[1]))))
			return true;
		after_heading = parse_heading(line, &heading);
		if (after_heading && ((heading.has_time && heading.event.len) ||
				      (parse_frame(heading.rest, &frame) && frame.object.len)))
			return true;
	}
	return false;
}

static bool is_inlined(const struct script_frame *frame)
{
	return str_eq(frame->object, STR("inlined"));
}

/* Give @frame its module and its number, as a real function. */
static void place_frame(struct script *script, struct script_frame *frame)
{
	struct samples *samples = &script->samples;
	struct str object = frame->object;

	if (str_starts(object, STR("[kernel.kallsyms]")) ||
	    str_starts(str_basename(object), STR("vmlinux")))
		object = KERNEL_MODULE;
	frame->module = is_inlined(frame) ? orphans_module(&script->orphans, samples, frame->symbol)
					  : samples_module(samples, object, STR(""));
	orphans_observe(&script->orphans, frame->module, frame->address);
	frame->id =
		samples_frame(samples, frame->module, (struct frame){ .function = frame->symbol });
}

/* The number of the frame that @line describes, or NO_ID. Only a new line is parsed. */
static uint32_t frame_line(struct script *script, struct str line)
{
	uint32_t id = names_find(&script->lines, line);
	struct script_frame frame;

	if (id != NO_ID || !parse_frame(line, &frame))
		return id;
	parse_frame(names_keep(&script->lines, line), &frame);
	frame.module = frame.id = NO_ID;
	vec_add(&script->known, frame);
	return (uint32_t)(script->known.n - 1);
}

/* Inlined frames share the address of the real one after them, unless that is an orphan. */
static void push_chain(struct script *script)
{
	struct samples *samples = &script->samples;
	struct script_frame *known = script->known.v;
	const uint32_t *chain = script->chain.v;

	for (size_t i = 0, real = 0; i < script->chain.n; real = ++i) {
		while (real + 1 < script->chain.n && is_inlined(&known[chain[real]]) &&
		       known[chain[real + 1]].address == known[chain[real]].address)
			real++;

		struct script_frame *host = &known[chain[real]];

		if (host->id == NO_ID)
			place_frame(script, host);
		for (; i < real; i++)
			samples_push(
				samples,
				samples_frame(samples, host->module,
					      (struct frame){ .function = known[chain[i]].symbol,
							      .role = FRAME_INLINE }));
		samples_push(samples, host->id);
	}
}

static bool has_object(const struct script *script, uint32_t frame)
{
	return frame != NO_ID && script->known.v[frame].object.len;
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
	return samples_end(&script->samples, script->event, 1, script->period, err);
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
			 samples_begin(&script->samples, &heading->task);
	if (!script->wanted)
		return;
	if (!script->event_name.p || !str_eq(heading->event, script->event_name)) {
		script->event_name = names_keep(&script->strings, heading->event);
		script->event = samples_event(&script->samples, heading->event, heading->event);
	}
	script->period = heading->period;
	script->own_frame = frame_line(script, heading->rest);
}

/* Names such as "dd" and "cc1" are hexadecimal too, so what makes a heading is looked for first. */
static bool is_heading(const struct script *script, struct str line, struct heading *heading)
{
	struct script_frame frame;

	if (script->open && line.p[0] == '\t')
		return false;
	if (!parse_heading(line, heading))
		return false;
	return !script->open || heading->has_time || !parse_frame(line, &frame) ||
	       (heading->task.pid != NO_ID && (heading->event.len || !is_blank(line.p[0])));
}

static int read_line(struct script *script, const struct input *in, struct str line,
		     struct error *err)
{
	struct heading heading;

	line = without_trailer(line);
	if (!line.len)
		return close_sample(script, err);
	if (is_comment(line))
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

	samples_init(&script.samples, in->path, options);
	while ((rc = input_line(in, &line, err)) > 0 && !(rc = read_line(&script, in, line, err)))
		continue;
	if (!rc && is_cut_short(&script)) {
		script.open = false;
		rc = error_line(err, in->path, in->line, "the last sample is cut short");
	}
	if (rc && script.samples.events.n)
		rc = format_salvage(options, err);
	rc = rc ? rc : close_sample(&script, err);
	orphans_settle(&script.orphans, &script.samples);
	rc = rc ? rc : samples_emit(&script.samples, sink, err);
	samples_free(&script.samples);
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
	.knows = KNOWS_EVENT | KNOWS_PID | KNOWS_COMM,
};
