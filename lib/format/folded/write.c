/* Writing folded stacks. */
#include "base/cursor.h"
#include "format/common/collector.h"
#include "format/common/export_names.h"
#include "format/common/integer_counts.h"
#include "format/folded/folded.h"
#include "stream/clocks.h"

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
 * "main;f 3" is made of the words "main;" and "f". Each word gets its rank in bytewise order, so
 * lines can be added and sorted as short strings of ranks, however long the names are.
 */
struct words {
	struct strings names; /* with their semicolons */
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
	u128 weight;	  /* a count_t if all samples have one period, or else an amount_t */
};

/* For words and lines, which both start with a string. */
static int by_leading_str(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

static void words_init(struct words *words, const struct tally *tally)
{
	struct output text = {};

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
		words->name_of[i] = strings_add(&words->names, output_bytes(&text));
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
	strings_free(&words->names);
	vec_free(&words->sorted);
	free(words->name_of);
	free(words->rank_of);
}

static void write_line(struct output *out, const struct words *words,
		       const struct folded_line *line, count_t count)
{
	for (size_t at = 0; at < line->ranks.len; at += sizeof(uint32_t))
		output_str(out, words->sorted.v[load_uint(line->ranks.p + at, 4, true)].text);
	output_char(out, ' ');
	output_commit(out, put_count(output_reserve(out, NUMBER_MAX), count));
	output_char(out, '\n');
}

/* Whether all samples have one period. Their number is written then, and otherwise their total. */
static bool has_one_period(const struct tally *tally)
{
	const struct unit *first = nullptr;

	vec_each(class, &tally->classes) {
		const struct unit *unit = &class->unit;

		if (class->kind != RECORD_SAMPLE)
			continue;
		first = first ? first : unit;
		if (unit->varying || (u128)unit->mul * first->div != (u128)first->mul * unit->div)
			return false;
	}
	return true;
}

struct folded_lines {
	struct words words;
	struct strings stacks;
	VEC(struct folded_line) list; /* by stack */
	VEC(uint32_t) ranks;
};

static struct folded_line *line_of(struct folded_lines *lines, const struct tally_entry *entry)
{
	const struct words *words = &lines->words;
	size_t n = 0;

	vec_reserve(&lines->ranks, entry->depth);
	for (size_t level = entry->depth; level--;) {
		uint32_t name = words->name_of[entry->frames[level]];

		if (name != NO_ID)
			lines->ranks.v[n++] = htobe32(words->rank_of[2 * name + !level]);
	}

	uint32_t id = strings_add(&lines->stacks,
				  (struct str){ (char *)lines->ranks.v, n * sizeof(uint32_t) });

	if (id == lines->list.n)
		vec_add(&lines->list, (struct folded_line){ lines->stacks.keys.v[id], 0 });
	return &lines->list.v[id];
}

static int add_entry(struct folded_lines *lines, const struct tally *tally,
		     const struct tally_entry *entry, bool by_number, struct error *err)
{
	struct unit unit = tally_unit(tally, entry);
	amount_t weight = entry->count;

	/* A total of seconds would round to nothing. */
	if (!by_number &&
	    ((str_eq(unit.name, STR("seconds")) && unit_to_nanoseconds(&unit, err) < 0) ||
	     unit_amount(&unit, entry->count, &weight, err) < 0))
		return -1;

	struct folded_line *line = line_of(lines, entry);

	line->weight += weight;
	return line->weight > (by_number ? COUNT_MAX : UINT64_MAX * AMOUNT_ONE)
		       ? count_overflow(err)
		       : 0;
}

int folded_write(struct tally *tally, struct output *out, struct error *err)
{
	struct folded_lines lines = {};
	struct running_total total = {};
	bool by_number = has_one_period(tally);
	int rc = 0;

	words_init(&lines.words, tally);
	vec_each(entry, &tally->entries) {
		if (!rc && entry->count && tally_kind(tally, entry) == RECORD_SAMPLE)
			rc = add_entry(&lines, tally, entry, by_number, err);
	}
	vec_sort(&lines.list, by_leading_str);
	for (size_t i = 0; !rc && i < lines.list.n; i++) {
		u128 weight = lines.list.v[i].weight;

		write_line(out, &lines.words, &lines.list.v[i],
			   by_number ? weight : count_of(running_add(&total, weight, AMOUNT_ONE)));
	}
	words_free(&lines.words);
	strings_free(&lines.stacks);
	vec_free(&lines.list);
	vec_free(&lines.ranks);
	return rc;
}
