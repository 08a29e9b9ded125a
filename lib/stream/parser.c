/*
 * A line is read in one pass. Between fields the position is on the separator: a tab, or the end of
 * the line, where all further fields are unknown. The callers that a stack shares with the line
 * before are copied, not parsed again.
 */
#include "stream/parser.h"

#include "base/limits.h"
#include "base/simd.h"
#include "stream/words.h"

#define COLD [[gnu::cold, gnu::noinline]]

enum {
	BATCH_FRAMES = 64 * RECORD_BATCH,
	/* With its tab. It is compared before the line's end is known, so it must fit the slack. */
	LONGEST_KEPT_UNIT = SIMD_BLOCK / 2,
};

ALWAYS_INLINE bool is_separator(char c)
{
	return (unsigned char)c < ' ';
}

/* The field after the tab at @at. */
ALWAYS_INLINE struct str field_after(const char *at)
{
	return str_between(at + 1, simd_find_control(at + 1));
}

ALWAYS_INLINE struct str take_field(const char **at)
{
	struct str field = field_after(*at);

	*at = field.p + field.len;
	return field;
}

/* Step over the next field if it is "-" or was left off. */
ALWAYS_INLINE bool take_unknown(const char **at)
{
	if (**at != '\t')
		return true;
	if ((*at)[1] != '-' || !is_separator((*at)[2]))
		return false;
	*at += 2;
	return true;
}

ALWAYS_INLINE struct str take_text(const char **at)
{
	return take_unknown(at) ? (struct str){ *at, 0 } : take_field(at);
}

/* Step over the next field if it is a whole number. */
ALWAYS_INLINE bool take_number(const char **at, uint64_t *value)
{
	uint64_t number;
	size_t len = parse_digits(*at + 1, SIZE_MAX, &number);

	if (!len || !is_separator((*at)[1 + len]))
		return false;
	*value = number;
	*at += 1 + len;
	return true;
}

/* 0x1240, or an offset such as +0x1240 or _text+0x1240. */
ALWAYS_INLINE bool take_address(const char **at, struct frame *frame)
{
	const char *prefix = *at + 1;

	frame->address_kind = ADDRESS_LINKED;
	if (*prefix != '0') {
		const char *plus =
			*prefix == '+' ? prefix : memrchr(prefix, '+', field_after(*at).len);

		if (!plus)
			return false;
		frame->address_kind = ADDRESS_OFFSET;
		frame->anchor = str_between(prefix, plus);
		prefix = plus + 1;
	}
	if (prefix[0] != '0' || (prefix[1] | 0x20) != 'x')
		return false;

	const char *end = prefix + 2 + simd_parse_hex(prefix + 2, &frame->address);

	/* Zeros may pad it beyond 16 digits. */
	if (__builtin_expect(end == prefix + 2 || !is_separator(*end), 0)) {
		end = simd_find_control(end);
		if (!parse_hex(str_between(prefix, end), &frame->address))
			return false;
	}
	*at = end;
	return true;
}

ALWAYS_INLINE bool take_role(const char **at, struct frame *frame)
{
	struct str word = field_after(*at);

	for (size_t role = FRAME_INLINE; role < ARRAY_SIZE(role_words); role++) {
		if (str_eq(word, role_words[role])) {
			frame->role = (enum frame_role)role;
			*at = word.p + word.len;
			return true;
		}
	}
	return false;
}

COLD static const char *bad_field(const struct parser *parser, const char *at, const char *wanted)
{
	struct str field = field_after(at);

	bad_line(parser, "'%.*s' is not %s", STR_BRIEF(field), wanted);
	return nullptr;
}

ALWAYS_INLINE const char *parse_frame(const struct parser *parser, const char *at,
				      struct frame *frame)
{
	uint64_t line = 0;

	frame->address = frame->size = 0;
	frame->address_kind = ADDRESS_NONE;
	frame->role = FRAME_RECORDED;
	frame->module = take_text(&at);
	if (!take_unknown(&at) && !take_address(&at, frame))
		return bad_field(parser, at, "an address such as 0x1240");
	if (!take_unknown(&at) && !take_number(&at, &frame->size) && !take_role(&at, frame))
		return bad_field(parser, at, "a size, inline, tail or label");
	frame->function = take_text(&at);
	/* Most streams have no lines. */
	if (!memcmp(at, "\t-\t-", 4) && is_separator(at[4])) {
		frame->file = (struct str){ at, 0 };
		frame->line = 0;
		return at + 4;
	}
	frame->file = take_text(&at);

	const char *before = at;

	if (!take_unknown(&at) && (!take_number(&at, &line) || line > UINT32_MAX))
		return bad_field(parser, before, "a line number");
	frame->line = (uint32_t)line;
	return at;
}

ALWAYS_INLINE size_t try_kind(struct str text, enum record_kind candidate, enum record_kind *kind)
{
	*kind = candidate;
	return str_starts(text, kind_words[candidate]) ? kind_words[candidate].len : 0;
}

ALWAYS_INLINE size_t kind_of(struct str text, enum record_kind *kind)
{
	if (text.p[0] == 's')
		return try_kind(text, RECORD_SAMPLE, kind);
	return text.p[0] == 'a' ? try_kind(text, RECORD_ARC, kind)
				: try_kind(text, RECORD_BLOCK, kind);
}

size_t parse_kind(struct str text, enum record_kind *kind)
{
	return kind_of(text, kind);
}

COLD static const char *not_a_record(const struct parser *parser, const char *start)
{
	struct str first = str_between(start, simd_find_control(start));
	enum record_kind kind;
	size_t word = parse_kind(first, &kind);

	if (word && word == first.len)
		bad_line(parser, "too few fields: a record has kind, count, unit and a frame");
	else if (word && first.p[word] == ' ')
		bad_line(parser, "fields are separated by spaces, not tabs; "
				 "in awk, set FS and OFS to \"\\t\"");
	else if (first.p[0] == '"' || (word && strchr(",;|", first.p[word])))
		bad_line(parser, "this is CSV; save it with tabs between fields and no quotes");
	else
		bad_line(parser, "'%.*s' is not sample, arc or block%s", STR_BRIEF(first),
			 parser->line ? "" : "; prof-decode turns a sample file into a stream");
	return nullptr;
}

/* NAME@SAMPLES. Version 1 wrote NAME*TOTAL/SAMPLES, and had the samples as the count too. */
static bool parse_varying(const struct parser *parser, struct str text, struct record *rec)
{
	struct str samples = text, total = str_cut(&samples, '@');

	if (count_parse(samples, &rec->samples) && unit_parse(total, &rec->unit)) {
		rec->unit.varying = true;
		return true;
	}
	if (!unit_parse(text, &rec->unit))
		return false;
	if (!parser->only_version_2 && count_of(rec->unit.div) == rec->count) {
		rec->samples = rec->count;
		rec->count = count_of(rec->unit.mul);
		rec->unit = (struct unit){ rec->unit.name, 1, 1, true };
	}
	return true;
}

/* The count and the unit, which follow the kind at @start. */
ALWAYS_INLINE const char *parse_amount(struct parser *parser, const char *start, const char *at,
				       struct record *rec)
{
	const char *count = at;
	uint64_t whole = 0;
	bool valid = take_number(&at, &whole);

	rec->count = count_of(whole);
	rec->samples = 0;
	rec->shared = 0;
	if (!valid)
		valid = count_parse(take_field(&at), &rec->count);
	if (*at != '\t')
		return not_a_record(parser, start);
	if (!valid)
		return bad_field(parser, count, "a count from 0 to 2^64-1");

	struct str last = parser->unit_text;

	if (last.len && str_eq((struct str){ at, last.len }, last) && is_separator(at[last.len])) {
		rec->unit = parser->unit;
		return at + last.len;
	}

	struct str text = take_field(&at);
	bool may_vary = memchr(text.p, '@', text.len) ||
			(memchr(text.p, '*', text.len) && memchr(text.p, '/', text.len));

	if (!(may_vary ? parse_varying(parser, text, rec) : unit_parse(text, &rec->unit)))
		return bad_field(parser, text.p - 1, "a unit such as seconds/100");
	if (!may_vary && text.len < LONGEST_KEPT_UNIT) {
		parser->unit = rec->unit;
		parser->unit_text = str_between(text.p - 1, at);
	}
	return at;
}

static int check_frames(const struct parser *parser, const struct record *rec)
{
	size_t code = 0;

	while (code < rec->depth && rec->frames[code].role != FRAME_LABEL)
		code++;
	if (!code || code != record_code_depth(rec))
		return bad_line(parser, "labels must come last, after another frame");
	if (rec->kind == RECORD_ARC && !record_real_frame(rec, 1))
		return bad_line(parser, "an arc needs a caller's frame after the callee's");
	return 0;
}

/* Where a line starts to repeat the end of the line before it. */
struct repetition {
	const char *from, *end;
	size_t distance;	  /* between the ends of the two lines */
	size_t frame, last_frame; /* the frames of the line before that may yet be copied */
};

/* The record @before is of the line that ends just before @start. */
static struct repetition find_repetition(const struct parser *parser, const char *start,
					 const struct record *before)
{
	const char *end = rawmemchr(start, '\n');
	size_t first = parser->frames.n - before->depth;
	size_t most = (size_t)MIN(end - start, start - 1 - parser->frame_starts.v[first]);

	return (struct repetition){ end - simd_common_suffix(start - 1, end, most), end,
				    (size_t)(end - start) + 1, first, parser->frames.n - 1 };
}

/* If the line before has the same frames from @at to its end, copy them. Returns how many. */
static size_t copy_repeated(struct parser *parser, const char *at, struct repetition *repeat)
{
	while (repeat->frame < repeat->last_frame &&
	       parser->frame_starts.v[repeat->frame] + repeat->distance < at)
		repeat->frame++;
	if (parser->frame_starts.v[repeat->frame] + repeat->distance != at)
		return 0;

	size_t n = parser->frames.n, more = repeat->last_frame + 1 - repeat->frame;

	vec_reserve(&parser->frames, n + more);
	vec_reserve(&parser->frame_starts, n + more);
	memcpy(parser->frames.v + n, parser->frames.v + repeat->frame, more * sizeof(struct frame));
	for (size_t i = 0; i < more; i++)
		parser->frame_starts.v[n + i] =
			parser->frame_starts.v[repeat->frame + i] + repeat->distance;
	parser->frames.n += more;
	return more;
}

/* Returns the end of the line, which is its first control byte other than a tab; or null. */
ALWAYS_INLINE const char *parse_record(struct parser *parser, const char *start, struct record *rec,
				       struct repetition *repeat)
{
	const char *at = start + kind_of((struct str){ start, SIMD_BLOCK }, &rec->kind);
	size_t first = parser->frames.n;
	unsigned roles = FRAME_RECORDED;

	if (at == start || *at != '\t')
		return not_a_record(parser, start);
	if (!(at = parse_amount(parser, start, at, rec)))
		return nullptr;
	do {
		if (repeat && at >= repeat->from &&
		    (rec->shared = copy_repeated(parser, at, repeat))) {
			at = repeat->end;
			roles |= vec_last(&parser->frames)->role;
			break;
		}

		size_t n = parser->frames.n++;

		vec_reserve(&parser->frames, n + 1);
		vec_reserve(&parser->frame_starts, n + 1);
		parser->frame_starts.v[n] = at;
		if (!(at = parse_frame(parser, at, &parser->frames.v[n])))
			return nullptr;
		roles |= parser->frames.v[n].role;
	} while (*at == '\t' && parser->frames.n - first <= LIMIT_FRAMES);
	rec->frames = parser->frames.v + first;
	rec->depth = parser->frames.n - first;
	if (rec->depth > LIMIT_FRAMES) {
		bad_line(parser, "more than the limit of %zu frames", LIMIT_FRAMES);
		return nullptr;
	}
	if ((roles || (rec->kind == RECORD_ARC && rec->depth < 2)) && check_frames(parser, rec) < 0)
		return nullptr;
	return at;
}

size_t parse_records(struct parser *parser, struct str *lines,
		     struct record batch[static RECORD_BATCH])
{
	const char *start = lines->p, *end = start + lines->len;
	struct record *rec = batch;

	for (parser->frames.n = 0;
	     start < end && rec < batch + RECORD_BATCH && parser->frames.n < BATCH_FRAMES; rec++) {
		bool may_repeat = rec > batch && rec[-1].depth >= FRAMES_WORTH_SHARING;
		struct repetition repeat;

		if (may_repeat)
			repeat = find_repetition(parser, start, rec - 1);

		const char *last = parse_record(parser, start, rec, may_repeat ? &repeat : nullptr);

		if (!last || *last != '\n' || (unsigned char)last[-1] <= ' ')
			break;
		parser->line++;
		start = last + 1;
	}
	*lines = str_between(start, end);

	size_t n = (size_t)(rec - batch);

	/* The frames may have moved since the first records were parsed. */
	if (n && batch->frames != parser->frames.v) {
		for (size_t i = 0, first = 0; i < n; first += batch[i++].depth)
			batch[i].frames = parser->frames.v + first;
	}
	return n;
}
