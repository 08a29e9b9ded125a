/* Reading folded stacks. */
#include "base/compress.h"
#include "base/escape.h"
#include "base/limits.h"
#include "format/common/collector.h"
#include "format/common/text.h"
#include "format/folded/folded.h"

/* The module that a suffix stands for. */
enum code_kind {
	CODE_PLAIN,
	CODE_KERNEL,
	CODE_JIT,
	CODE_KINDS,
};

struct folded_reader {
	struct tally tally;
	struct strings names; /* as the file has them, with their suffixes */
	/* By name and kind of code: the number of its frame plus 1, or 0 if it has none yet. */
	VEC(struct name_frames { uint32_t in[CODE_KINDS]; }) frames;
	VEC(uint32_t) stack;
	struct arena arena;
	bool no_callers;
	bool one_count;	 /* some line does not end in two numbers */
	bool has_stacks; /* some line has a call */
};

/* Cut the count off @line. The caller must refuse a negative one. */
static bool take_count(struct str *line, count_t *count, bool *negative)
{
	struct str word = take_last_word(line);

	*negative = str_starts(word, STR("-"));
	return count_parse(str_from(word, *negative), count);
}

static bool fits_folded(struct str line)
{
	count_t count;
	bool negative;

	/* A stack too deep for the probe to see its end. */
	if (line.len > PROBE_SIZE / 2)
		return memchr(line.p, ';', line.len);
	return take_count(&line, &count, &negative) && line.len;
}

static bool probe_folded(struct str head)
{
	/* Its "version: 1" would pass for a stack. */
	return !str_starts(head, STR("# callgrind format")) && text_probe(head, fits_folded);
}

static struct str suffix_of(struct str name)
{
	return name.len > FOLDED_SUFFIX_SIZE ? str_from(name, name.len - FOLDED_SUFFIX_SIZE)
					     : STR("");
}

/*
 * async-profiler marks a Java method _[0] if it was interpreted, and _[1] or _[j] by the compiler
 * that compiled it. It is one function all the same.
 */
static enum code_kind kind_of(struct str suffix)
{
	if (str_eq(suffix, FOLDED_JIT) || str_eq(suffix, STR("_[0]")) ||
	    str_eq(suffix, STR("_[1]")))
		return CODE_JIT;
	return str_eq(suffix, FOLDED_KERNEL) ? CODE_KERNEL : CODE_PLAIN;
}

static uint32_t make_frame(struct folded_reader *reader, struct str name, enum code_kind kind,
			   bool is_inline)
{
	const struct str modules[] = { STR(""), KERNEL_MODULE, JIT_MODULE };

	name.len -= is_inline || kind != CODE_PLAIN ? FOLDED_SUFFIX_SIZE : 0;

	struct frame frame = {
		.module = modules[kind],
		.function = name.len ? escape(&reader->arena, name) : UNKNOWN_FUNCTION,
		.role = is_inline ? FRAME_INLINE : FRAME_RECORDED,
	};

	return tally_frame(&reader->tally, &frame);
}

/* *@kind is that of the caller, and becomes that of @name. Inlined code is of its caller's kind. */
static uint32_t find_frame(struct folded_reader *reader, struct str name, enum code_kind *kind)
{
	struct str suffix = suffix_of(name);
	bool is_inline = str_eq(suffix, FOLDED_INLINE);
	size_t id = strings_add(&reader->names, name);

	/* A root has no caller to be inlined into. */
	if (is_inline && !reader->stack.n)
		return make_frame(reader, name, CODE_PLAIN, false);
	if (!is_inline)
		*kind = kind_of(suffix);
	vec_extend(&reader->frames, id + 1);

	uint32_t *known = &reader->frames.v[id].in[*kind];

	if (!*known)
		*known = make_frame(reader, name, *kind, is_inline) + 1;
	return *known - 1;
}

static void read_stack(struct folded_reader *reader, struct str stack)
{
	enum code_kind kind = CODE_PLAIN;

	reader->stack.n = 0;
	for (const char *start = stack.p, *end = stack.p + stack.len;;) {
		const char *semicolon = memchr(start, ';', (size_t)(end - start));
		uint32_t frame =
			find_frame(reader, str_between(start, semicolon ? semicolon : end), &kind);

		if (reader->no_callers && reader->tally.frames.v[frame].role != FRAME_INLINE)
			reader->stack.n = 0;
		vec_add(&reader->stack, frame);
		if (!semicolon)
			break;
		start = semicolon + 1;
		/* In prose, a blank follows a semicolon. */
		reader->has_stacks |= start < end && !is_blank(*start);
	}
	/* A record has its innermost frame first. */
	for (uint32_t *low = reader->stack.v, *high = vec_last(&reader->stack); low < high;
	     low++, high--) {
		uint32_t outer = *low;

		*low = *high;
		*high = outer;
	}
}

static int read_line(struct folded_reader *reader, struct input *in, struct str line,
		     struct error *err)
{
	struct record rec = { .unit = UNIT("samples") };
	struct str stack = line;
	bool negative;
	bool counted = take_count(&stack, &rec.count, &negative);

	if (!line.len || str_starts(line, STR("# ")) || (line.p[0] == '#' && !counted))
		return 0;
	if (!counted || negative)
		return error_line(err, in->path, in->line,
				  "a folded stack must end in a count from 0 to 2^64-1, not '%.*s'",
				  STR_BRIEF(str_trim(str_from(line, stack.len))));
	input_watch_for_cut(in, line, err);
	if (!reader->one_count)
		reader->one_count = !fits_folded(str_from(stack, stack.len - MIN(stack.len, 256)));
	read_stack(reader, str_trim(stack));
	rec.depth = reader->stack.n;
	if (rec.depth > LIMIT_FRAMES)
		return error_line(err, in->path, in->line,
				  "the stack is deeper than the limit of %zu frames", LIMIT_FRAMES);
	if (tally_add(&reader->tally, &rec, reader->stack.v, err) < 0)
		return error_line(err, in->path, in->line, "%s", err->text);
	return 0;
}

/*
 * Any line that ends in a number reads as a stack, so a note such as "Run of 3 January 2027" among
 * the ranks of a job would become 2027 samples. So one of several files must also have a call
 * or the name *.folded.
 */
static bool may_be_a_note(const struct folded_reader *reader, const struct input *in,
			  const struct decode_options *options)
{
	struct str name = without_compression_suffix(str_of(in->path));

	return options->one_of_many && !options->format && !reader->has_stacks &&
	       !str_ends(name, STR(".folded"));
}

static int read_folded(struct input *in, const struct decode_options *options, struct sink *sink,
		       struct error *err)
{
	struct folded_reader reader = { .no_callers = options->no_callers,
					.one_count = options->format };
	struct str line;
	int rc;

	tally_init(&reader.tally);
	while ((rc = input_line(in, &line, err)) > 0 && !(rc = read_line(&reader, in, line, err)))
		continue;
	if (rc && reader.tally.entries.n)
		rc = format_salvage(options, err);
	if (!rc && may_be_a_note(&reader, in, options))
		rc = error_set(
			err,
			"%s: not a sample file: its lines end in numbers, but it has no stack; "
			"if it is folded stacks, call it *.folded or use --format=folded",
			in->path);
	if (!rc && reader.tally.entries.n && !reader.one_count)
		rc = error_set(err,
			       "%s: every line has two counts, as in a differential flame graph; "
			       "give prof-diff the two profiles, or use --format=folded if the "
			       "first number is part of a name",
			       in->path);
	if (!rc)
		rc = tally_emit(&reader.tally, sink, err);
	tally_free(&reader.tally);
	strings_free(&reader.names);
	vec_free(&reader.frames);
	vec_free(&reader.stack);
	arena_free(&reader.arena);
	return rc;
}

const struct format format_folded = {
	.name = "folded",
	.probe = probe_folded,
	.read = read_folded,
	.write = folded_write,
	.file_names = (const char *const[]){ "*.folded", nullptr },
	.names_only = true,
	.arcs = ARCS_AS_STACKS,
	.knows = KNOWS_UNIT,
};
