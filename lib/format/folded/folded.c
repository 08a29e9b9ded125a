/* Folded stacks, as flame graph tools read them: "main;solve;step 12". */
#include "base/cursor.h"
#include "base/escape.h"
#include "base/limits.h"
#include "format/common/collector.h"
#include "format/common/integer_counts.h"
#include "format/common/text.h"

#define INLINE_MARK STR("_[i]")
#define MARK_SIZE 4

/* The endings that say what kind of code a function is. */
static const struct {
	const char *mark, *module;
} marks[] = {
	{ "_[k]", "[kernel]" },
	{ "_[j]", "[jit]" },
};

struct folded_reader {
	struct tally tally;
	struct names names;
	VEC(uint32_t) frames; /* of each name */
	VEC(uint32_t) stack;
	struct arena arena;
	bool one_count; /* some line does not end in two numbers */
};

/* Cut the count off @line. It may be negative, which is for the caller to refuse. */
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

static bool has_mark(struct str name, struct str mark)
{
	return name.len > mark.len && str_ends(name, mark);
}

static uint32_t frame_named(struct folded_reader *reader, struct str name, bool is_root)
{
	struct frame frame = { .function = name.len ? name : UNKNOWN_FUNCTION };

	if (has_mark(name, INLINE_MARK) && !is_root) {
		frame.role = FRAME_INLINE;
		frame.function.len -= MARK_SIZE;
	}
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (has_mark(name, str_of(marks[i].mark))) {
			frame.module = str_of(marks[i].module);
			frame.function.len -= MARK_SIZE;
		}
	}
	frame.function = escape(&reader->arena, frame.function);
	return tally_frame(&reader->tally, &frame);
}

static void read_stack(struct folded_reader *reader, struct str stack)
{
	reader->stack.n = 0;
	for (const char *semicolon; (semicolon = memrchr(stack.p, ';', stack.len));) {
		struct str name = str_between(semicolon + 1, stack.p + stack.len);
		uint32_t id = names_add(&reader->names, name);

		if (id == reader->frames.n)
			vec_add(&reader->frames, frame_named(reader, name, false));
		vec_add(&reader->stack, reader->frames.v[id]);
		stack = str_between(stack.p, semicolon);
	}
	vec_add(&reader->stack, frame_named(reader, stack, true));
}

static int read_line(struct folded_reader *reader, const struct input *in, struct str line,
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

static int read_folded(struct input *in, const struct decode_options *options, struct sink *sink,
		       struct error *err)
{
	struct folded_reader reader = { .one_count = options->format };
	struct str line;
	int rc;

	tally_init(&reader.tally);
	while ((rc = input_line(in, &line, err)) > 0 && !(rc = read_line(&reader, in, line, err)))
		continue;
	if (rc && reader.tally.entries.n)
		rc = format_salvage(options, err);
	if (!rc && reader.tally.entries.n && !reader.one_count)
		rc = error_set(err,
			       "%s: every line has two counts, as in a differential flame graph; "
			       "give prof-diff the two profiles, or use --format=folded if the "
			       "first number is part of a name",
			       in->path);
	if (!rc)
		rc = tally_emit(&reader.tally, sink, err);
	tally_free(&reader.tally);
	names_free(&reader.names);
	vec_free(&reader.frames);
	vec_free(&reader.stack);
	arena_free(&reader.arena);
	return rc;
}

static void write_frame(struct output *out, const struct frame *frame)
{
	output_function(out, frame);
	if (frame->role == FRAME_INLINE) {
		output_str(out, INLINE_MARK);
		return;
	}
	for (size_t i = 0; i < ARRAY_SIZE(marks); i++) {
		if (frame->function.len && str_eq(frame->module, str_of(marks[i].module)))
			output_str(out, str_of(marks[i].mark));
	}
}

/*
 * Lines are made of words: a frame's name with a semicolon or, for the leaf, without. Words are
 * numbered in bytewise order, so lines can be added and sorted as short strings of numbers.
 */
struct words {
	struct names names; /* with their semicolons */
	VEC(struct word {
		struct str text;
		uint32_t key; /* twice the number of its name, plus 1 for a leaf */
	})
	sorted;
	uint32_t *name_of; /* by frame */
	uint32_t *rank_of; /* by key */
};

struct folded_line {
	struct str ranks; /* big-endian, so that they compare as bytes */
	count_t weight;
};

/* For words and lines, which both start with a string. */
static int by_leading_str(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

static void words_init(struct words *words, const struct tally *tally)
{
	struct output text = { 0 };

	*words = (struct words){ .name_of = mem_zero(tally->frames.n, sizeof(uint32_t)) };
	for (size_t i = 0; i < tally->frames.n; i++) {
		text.buffer.n = 0;
		write_frame(&text, &tally->frames.v[i]);
		vec_each(c, &text.buffer)
			*c = (char)(*c == ';' ? ':' : *c);
		output_char(&text, ';');
		words->name_of[i] = names_add(&words->names, output_bytes(&text));
	}
	output_free(&text);
	for (uint32_t key = 0; key < 2 * words->names.keys.n; key++) {
		struct str name = words->names.keys.v[key / 2];

		vec_add(&words->sorted, (struct word){ { name.p, name.len - key % 2 }, key });
	}
	vec_sort(&words->sorted, by_leading_str);
	words->rank_of = mem_zero(words->sorted.n, sizeof(uint32_t));
	for (uint32_t rank = 0; rank < words->sorted.n; rank++)
		words->rank_of[words->sorted.v[rank].key] = rank;
}

static void words_free(struct words *words)
{
	names_free(&words->names);
	vec_free(&words->sorted);
	free(words->name_of);
	free(words->rank_of);
}

static void write_line(struct output *out, const struct words *words,
		       const struct folded_line *line)
{
	for (size_t at = 0; at < line->ranks.len; at += sizeof(uint32_t))
		output_str(out, words->sorted.v[load_uint(line->ranks.p + at, 4, true)].text);
	output_char(out, ' ');
	output_commit(out, put_count(output_reserve(out, NUMBER_MAX), line->weight));
	output_char(out, '\n');
}

/* Samples weigh by their number where all are worth the same, and otherwise by their worth. */
static void write_lines(const struct tally *tally, const struct weights *weights,
			struct output *out)
{
	struct words words;
	struct names stacks = { 0 };
	VEC(struct folded_line) lines = { 0 };
	VEC(uint32_t) ranks = { 0 };

	words_init(&words, tally);
	for (size_t i = 0; i < tally->entries.n; i++) {
		const struct tally_entry *entry = &tally->entries.v[i];

		tally_prefetch(tally, i);
		if (weights->entries[i].column == NO_ID)
			continue;
		ranks.n = 0;
		for (size_t level = entry->depth; level--;) {
			uint32_t key = 2 * words.name_of[entry->frames[level]] + !level;

			vec_add(&ranks, htobe32(words.rank_of[key]));
		}

		uint32_t id = names_add(
			&stacks, (struct str){ (char *)ranks.v, ranks.n * sizeof(*ranks.v) });

		if (id == lines.n)
			vec_add(&lines, (struct folded_line){ stacks.keys.v[id], 0 });
		lines.v[id].weight += weights->columns.v->uniform
					      ? entry->count
					      : count_of(weights->entries[i].amount);
	}
	vec_sort(&lines, by_leading_str);
	vec_each(line, &lines)
		write_line(out, &words, line);
	vec_free(&ranks);
	vec_free(&lines);
	names_free(&stacks);
	words_free(&words);
}

static int write_folded(struct tally *tally, struct output *out, struct error *err)
{
	struct weights weights;
	int rc = weights_init(&weights, tally, false, err);

	if (!rc && weights.columns.n > 1)
		rc = error_set(err,
			       "folded stacks hold one unit, and there are %zu, such as %.*s and "
			       "%.*s; choose one with prof-encode --unit",
			       weights.columns.n, STR_BRIEF(weights.columns.v[0].name),
			       STR_BRIEF(weights.columns.v[1].name));
	if (!rc)
		write_lines(tally, &weights, out);
	weights_free(&weights);
	return rc;
}

const struct format format_folded = {
	.name = "folded",
	.probe = probe_folded,
	.read = read_folded,
	.write = write_folded,
	.file_names = (const char *const[]){ "*.folded", NULL },
	.names_only = true,
	.arcs = ARCS_AS_STACKS,
	.knows = KNOWS_UNIT,
};
