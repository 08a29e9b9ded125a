#include "format/perf/script_line.h"

#include <ctype.h>

#include "format/common/text.h"
#include "stream/clocks.h"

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
	       parse_id((struct str){ word.p + 1, word.len - 2 }, &(uint32_t){});
}

/* Parse "SECONDS.FRACTION:". */
static bool parse_time(struct str word, uint64_t *nanoseconds)
{
	uint64_t seconds, fraction;

	if (!str_ends(word, STR(":")))
		return false;
	word.len--;
	if (!parse_decimal(str_cut(&word, '.'), &seconds) || word.len > 9 ||
	    !parse_decimal(word, &fraction))
		return false;
	*nanoseconds =
		seconds * NANOSECONDS_PER_SECOND + fraction * power_of_ten(9 - (unsigned)word.len);
	return true;
}

/* Parse what precedes the time: a name, which may hold spaces and digits, ids and a processor. */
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

/* Parse the period and the event, either of which may be missing, from the start of @text. */
static void parse_event(struct str text, struct script_heading *heading)
{
	struct str rest = text, word = str_word(&rest);
	bool has_period = parse_decimal(word, &heading->period);
	struct str after_period = rest;

	if (has_period)
		word = str_word(&rest);
	if (str_ends(word, STR(":")) && word.len > 1) {
		heading->event = (struct str){ word.p, word.len - 1 };
		text = rest;
	} else if (has_period && (!word.len || parse_hex(word, &(uint64_t){}))) {
		text = after_period;
	} else {
		has_period = false;
	}
	heading->period = has_period ? heading->period : 1;
	heading->rest = str_trim(text);
}

/* A thread's name can look like anything, so the line is split at its time, or else its event. */
bool script_parse_heading(struct str line, struct script_heading *heading)
{
	struct str event = {}, rest = line, word;

	*heading = (struct script_heading){};
	while ((word = str_word(&rest)).len && !parse_time(word, &heading->task.time)) {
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

	/* Two numbers are a tid and a period if the second is padded to a period's ten columns. */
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

/* The opening parenthesis of the "(OBJECT)" that ends @text, or null. */
static const char *object_start(struct str text)
{
	size_t depth = 0;

	for (size_t i = str_ends(text, STR(")")) ? text.len : 0; i--;) {
		depth += text.p[i] == ')';
		if (text.p[i] == '(' && !--depth)
			return !i || is_blank(text.p[i - 1]) ? text.p + i : nullptr;
	}
	return nullptr;
}

/* The function of a symbol: "f+0x10" and "f.cold.1" are both f. */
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

bool script_parse_frame(struct str line, struct frame_text *frame)
{
	const char *end = line.p + line.len;

	if (!parse_hex(str_word(&line), &frame->address))
		return false;

	const char *open = object_start(line);

	frame->object = open ? str_between(open + 1, end - 1) : STR("");
	frame->symbol = function_of(str_trim(open ? str_between(line.p, open) : line));
	return true;
}

/* "  FILE:LINE", or "  OBJECT[ADDRESS]" or "  ??:0" where there is no line. */
bool script_parse_source(struct str line, struct source_text *source)
{
	uint64_t number;

	if (!str_starts(line, STR("  ")))
		return false;
	*source = (struct source_text){ .inlined = str_ends(line, STR(" (inlined)")) };
	line.len -= source->inlined ? STR(" (inlined)").len : 0;
	line = str_trim(line);

	const char *colon = memrchr(line.p, ':', line.len);

	if (!colon || !parse_decimal(str_between(colon + 1, line.p + line.len), &number))
		return str_ends(line, STR("]")) && !memchr(line.p, ' ', line.len);
	if (number && number <= UINT32_MAX) {
		source->file = str_between(line.p, colon);
		source->line = (uint32_t)number;
	}
	return true;
}

/* A thread's name may start with "#" too. */
bool script_is_comment(struct str line)
{
	struct script_heading heading;

	if (line.p[0] != '#')
		return false;
	if (!script_parse_heading(line, &heading) || heading.task.pid == NO_ID)
		return true;
	if (str_starts(heading.task.thread, STR("# ")))
		return true;
	return !heading.has_time && !heading.event.len;
}

struct str script_without_trailer(struct str line)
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
