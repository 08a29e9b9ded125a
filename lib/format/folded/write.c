/* Writing folded stacks. */
#include "base/cursor.h"
#include "format/common/collector.h"
#include "format/common/export_names.h"
#include "format/common/integer_counts.h"
#include "format/folded/folded.h"

static void write_frame(struct output *out, const struct frame *frame)
{
	if (frame->role == FRAME_LABEL) {
		output_name(out, frame->function);
		return;
	}
	output_function(out, frame);
	if (frame->role == FRAME_INLINE)
		output_str(out, FOLDED_INLINE);
	else if (frame->function.len && str_eq(frame->module, KERNEL_MODULE))
		output_str(out, FOLDED_KERNEL);
	else if (frame->function.len && str_eq(frame->module, JIT_MODULE))
		output_str(out, FOLDED_JIT);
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
	uint32_t *name_of; /* by frame; NO_ID for a tag, which is left out */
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
		const struct frame *frame = &tally->frames.v[i];

		if (frame->role == FRAME_LABEL && label_is_tag(frame)) {
			words->name_of[i] = NO_ID;
			continue;
		}
		text.buffer.n = 0;
		write_frame(&text, frame);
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

		if (weights->entries[i].column == NO_ID)
			continue;
		ranks.n = 0;
		for (size_t level = entry->depth; level--;) {
			if (words.name_of[entry->frames[level]] == NO_ID)
				continue;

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

int folded_write(struct tally *tally, struct output *out, struct error *err)
{
	struct weights weights;
	int rc = weights_init(&weights, tally, false, err);

	if (!rc && weights.columns.n > 1)
		rc = error_set(err, "folded stacks hold only one unit");
	if (!rc)
		write_lines(tally, &weights, out);
	weights_free(&weights);
	return rc;
}
