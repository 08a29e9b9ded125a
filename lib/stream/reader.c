#include "stream/reader.h"

#include <inttypes.h>

#include "base/limits.h"
#include "base/output.h"
#include "base/simd.h"
#include "stream/words.h"

enum {
	HEAD_FIELDS = 3,
	FRAME_FIELDS = 6,
	BATCH_FRAMES = 4 * RECORD_BATCH,
};

struct reader {
	struct sink *sink;
	struct error *err;
	const char *path;
	uint64_t line;
	/* Where the line's fields start, and where one more would. A separator precedes each. */
	VEC(const char *) starts;
	/* Records that are parsed and not yet delivered, and all their frames. */
	struct record batch[RECORD_BATCH];
	size_t batched;
	VEC(struct frame) frames;
	/* The last unit, as text and parsed. */
	struct str unit_text;
	struct unit unit;
};

#define bad_line(reader, ...) error_line((reader)->err, (reader)->path, (reader)->line, __VA_ARGS__)

static struct str field_at(const char *const *starts, size_t i)
{
	return str_between(starts[i], starts[i + 1] - 1);
}

static bool is_dash(struct str field)
{
	return field.len == 1 && field.p[0] == '-';
}

static struct str text_field(struct str field)
{
	field.len -= is_dash(field);
	return field;
}

ALWAYS_INLINE bool parse_address(struct str field, struct frame *frame)
{
	bool offset = field.p[0] == '+';

	frame->address = 0;
	frame->address_kind = ADDRESS_NONE;
	if (is_dash(field))
		return true;
	frame->address_kind = offset ? ADDRESS_OFFSET : ADDRESS_LINKED;
	field = str_from(field, offset);
	return field.len > 2 && (field.p[1] | 0x20) == 'x' && parse_hex(field, &frame->address);
}

ALWAYS_INLINE bool parse_size(struct str field, struct frame *frame)
{
	frame->size = 0;
	frame->role = FRAME_RECORDED;
	if (parse_decimal(field, &frame->size))
		return true;
	while (frame->role < ARRAY_SIZE(role_words) && !str_eq(field, role_words[frame->role]))
		frame->role++;
	return frame->role < ARRAY_SIZE(role_words);
}

/* A frame from its first @n fields. Those left off are unknown. */
ALWAYS_INLINE int parse_frame(const struct reader *reader, const char *const *starts, size_t n,
			      struct frame *frame)
{
	struct str address = n > 1 ? field_at(starts, 1) : STR("-");
	struct str size = n > 2 ? field_at(starts, 2) : STR("-");
	struct str line = n > 5 ? field_at(starts, 5) : STR("-");
	uint64_t number = 0;

	frame->module = text_field(field_at(starts, 0));
	frame->function = n > 3 ? text_field(field_at(starts, 3)) : STR("");
	frame->file = n > 4 ? text_field(field_at(starts, 4)) : STR("");
	if (!parse_address(address, frame))
		return bad_line(reader, "'%.*s' is not an address such as 0x1240",
				STR_BRIEF(address));
	if (!parse_size(size, frame))
		return bad_line(reader, "'%.*s' is not a size, inline, tail or label",
				STR_BRIEF(size));
	if (!is_dash(line) && (!parse_decimal(line, &number) || number > UINT32_MAX))
		return bad_line(reader, "'%.*s' is not a line number", STR_BRIEF(line));
	frame->line = (uint32_t)number;
	return 0;
}

/* How many bytes of @text are the word for a kind of record. */
static inline size_t parse_kind(struct str text, enum record_kind *kind)
{
	*kind = text.p[0] == 's' ? RECORD_SAMPLE : text.p[0] == 'a' ? RECORD_ARC : RECORD_BLOCK;
	if (*kind == RECORD_SAMPLE)
		return str_starts(text, kind_words[RECORD_SAMPLE]) ? kind_words[*kind].len : 0;
	if (*kind == RECORD_ARC)
		return str_starts(text, kind_words[RECORD_ARC]) ? kind_words[*kind].len : 0;
	return str_starts(text, kind_words[RECORD_BLOCK]) ? kind_words[*kind].len : 0;
}

static int not_a_record(const struct reader *reader, struct str first)
{
	enum record_kind kind;
	size_t word = parse_kind(first, &kind);

	if (word && word == first.len)
		return bad_line(reader,
				"too few fields: a record has kind, count, unit and a frame");
	if (word && first.p[word] == ' ')
		return bad_line(reader, "fields are separated by spaces, not tabs; "
					"in awk, set FS and OFS to \"\\t\"");
	if (first.p[0] == '"' || (word && strchr(",;|", first.p[word])))
		return bad_line(reader,
				"this is CSV; save it with tabs between fields and no quotes");
	return bad_line(reader, "'%.*s' is not sample, arc or block%s", STR_BRIEF(first),
			reader->line == 1 ? "; prof-decode turns a sample file into a stream" : "");
}

static int check_frames(const struct reader *reader, const struct record *rec)
{
	for (size_t i = 0; i < rec->depth; i++) {
		if (rec->frames[i].role == FRAME_LABEL && (!i || i + 1 < rec->depth))
			return bad_line(reader, "a label must come last, after another frame");
	}
	if (rec->kind == RECORD_ARC && !record_real_frame(rec, 1))
		return bad_line(reader, "an arc needs a caller's frame after the callee's");
	return 0;
}

static int deliver(struct reader *reader)
{
	struct sink *sink = reader->sink;
	const struct frame *frames = reader->frames.v;
	size_t n = reader->batched;

	reader->batched = reader->frames.n = 0;
	/* The frames may have moved since the first records were parsed. */
	for (size_t i = 0; i < n; frames += reader->batch[i++].depth)
		reader->batch[i].frames = frames;
	if (sink->expect && n > 1)
		sink->expect(sink, reader->batch, n);
	for (size_t i = 0; i < n; i++) {
		if (sink_record(sink, &reader->batch[i], reader->err) < 0)
			return -1;
	}
	return 0;
}

static int parse_amount(struct reader *reader, struct str count, struct str unit,
			struct record *rec)
{
	uint64_t whole;

	if (parse_decimal(count, &whole))
		rec->count = count_of(whole);
	else if (!count_parse(count, &rec->count))
		return bad_line(reader, "'%.*s' is not a count from 0 to 2^64-1", STR_BRIEF(count));
	/* Only a unit with both a factor and a divisor depends on the count. */
	if (!unit.len || reader->unit.mul != 1 || reader->unit.mean ||
	    !str_eq(unit, reader->unit_text)) {
		if (!unit_parse(unit, rec->count, &reader->unit))
			return bad_line(reader, "'%.*s' is not a unit such as seconds/100",
					STR_BRIEF(unit));
		reader->unit_text = unit;
	}
	rec->unit = reader->unit;
	return 0;
}

ALWAYS_INLINE int read_record(struct reader *reader, size_t fields)
{
	const char *const *starts = reader->starts.v;
	struct str first = field_at(starts, 0);
	struct record *rec = &reader->batch[reader->batched];

	if (fields < HEAD_FIELDS || !first.len || parse_kind(first, &rec->kind) != first.len)
		return not_a_record(reader, first);
	if (parse_amount(reader, field_at(starts, 1), field_at(starts, 2), rec) < 0)
		return -1;

	size_t whole = (fields - HEAD_FIELDS) / FRAME_FIELDS;
	size_t extra = (fields - HEAD_FIELDS) % FRAME_FIELDS;

	rec->depth = whole + (extra || !whole);
	vec_reserve(&reader->frames, reader->frames.n + rec->depth);

	struct frame *frames = reader->frames.v + reader->frames.n;

	rec->frames = frames;
	starts += HEAD_FIELDS;
	for (size_t i = 0; i < whole; i++, starts += FRAME_FIELDS) {
		if (parse_frame(reader, starts, FRAME_FIELDS, &frames[i]) < 0)
			return -1;
	}
	if (extra && parse_frame(reader, starts, extra, &frames[whole]) < 0)
		return -1;
	if (!extra && !whole)
		frames[0] = (struct frame){ 0 };
	if (check_frames(reader, rec) < 0)
		return -1;
	reader->frames.n += rec->depth;
	return ++reader->batched < RECORD_BATCH && reader->frames.n < BATCH_FRAMES
		       ? 0
		       : deliver(reader);
}

static int read_note(struct reader *reader, struct str line)
{
	struct str rest = line, word = str_word(&rest);

	rest = str_trim(rest);
	if (str_eq(word, STR("#error"))) {
		error_set(reader->err, "%.*s", STR_FMT(rest));
		reader->err->relayed = true;
		return -1;
	}
	if (str_eq(word, STR("#prof"))) {
		if (str_eq(str_word(&rest), STR("1")) && !rest.len)
			return 0;
		return bad_line(reader, "'%.*s': this program reads version 1 of the stream",
				STR_BRIEF(line));
	}
	if (sink_note(reader->sink, line, reader->err) < 0)
		return error_prefix(reader->err, "%s:%" PRIu64, reader->path, reader->line);
	return 0;
}

/* Split @line, which is not as our writer leaves one, a byte at a time, and read it. */
static int read_odd_line(struct reader *reader, struct str line)
{
	line = line_trim(line);
	while (line.len && line.p[0] == ' ')
		line = str_from(line, 1);
	if (!line.len)
		return 0;
	reader->starts.n = 0;
	vec_add(&reader->starts, line.p);
	for (const char *at = line.p; at < line.p + line.len; at++) {
		if (*at == '\t' && reader->starts.n > HEAD_FIELDS + FRAME_FIELDS * LIMIT_FRAMES)
			return bad_line(reader, "more than the limit of %zu frames", LIMIT_FRAMES);
		if (*at == '\t')
			vec_add(&reader->starts, at + 1);
		else if (*at == '\r')
			return bad_line(reader, "a carriage return inside the line; "
						"lines must end in LF or CRLF");
		else if ((unsigned char)*at < 0x20 || *at == 0x7f)
			return bad_line(reader,
					"control byte 0x%02x: this is not a stream; "
					"prof-decode turns a sample file into one",
					*at);
	}
	if (line.p[0] == '#' && reader->starts.n > 1)
		return bad_line(reader,
				"a tab in a '#' line; in awk, pass such lines on unchanged");
	if (line.p[0] == '#')
		return deliver(reader) < 0 ? -1 : read_note(reader, line);
	vec_add(&reader->starts, line.p + line.len + 1);
	return read_record(reader, reader->starts.n - 1);
}

/* Find the fields of the line at @start, a block at a time. Returns its first other control byte.
 */
static inline const char *split_line(struct reader *reader, const char *start, size_t *fields)
{
	size_t n = 0;

	for (const char *block = start;; block += SIMD_BLOCK) {
		vec_reserve(&reader->starts, n + SIMD_BLOCK + 1);

		const char **starts = reader->starts.v;

		starts[0] = start;
		for (uint64_t bits = simd_controls(block); bits; bits &= bits - 1) {
			const char *at = block + __builtin_ctzll(bits);

			starts[++n] = at + 1;
			if (*at != '\t' || n > FRAME_FIELDS * LIMIT_FRAMES) {
				*fields = n;
				return at;
			}
		}
	}
}

static int read_lines(struct reader *reader, struct str lines)
{
	for (const char *start = lines.p, *end; start < lines.p + lines.len; start = end + 1) {
		size_t fields;
		int rc;

		end = split_line(reader, start, &fields);
		reader->line++;
		if (*end == '\n' && *start >= 'a' && *start <= 'z' &&
		    (unsigned char)end[-1] > ' ') {
			rc = read_record(reader, fields);
		} else {
			end = rawmemchr(end, '\n');
			rc = read_odd_line(reader, str_between(start, end));
		}
		if (rc < 0)
			return -1;
	}
	reader->unit_text.len = 0;
	return deliver(reader);
}

static void reader_free(struct reader *reader)
{
	vec_free(&reader->starts);
	vec_free(&reader->frames);
}

int stream_read(struct input *in, struct sink *sink, struct error *err)
{
	struct reader reader = { .sink = sink, .err = err, .path = in->path };
	struct str lines;
	int rc;

	while ((rc = input_lines(in, &lines, err)) > 0 && (rc = read_lines(&reader, lines)) == 0)
		in->line = reader.line;
	reader_free(&reader);
	return rc;
}

int stream_replay(struct output *text, struct sink *sink, struct error *err)
{
	struct reader reader = { .sink = sink, .err = err, .path = "held records" };

	memset(output_reserve(text, SIMD_BLOCK), 0, SIMD_BLOCK);

	int rc = read_lines(&reader, output_bytes(text));

	text->buffer.n = 0;
	reader_free(&reader);
	return rc;
}

bool stream_probe(struct str head)
{
	while (head.len) {
		struct str line = str_trim(line_trim(str_cut(&head, '\n')));
		enum record_kind kind;

		if (str_starts(line, STR("#prof ")) || str_starts(line, STR("#error")) ||
		    str_starts(line, STR("#histogram ")) || str_starts(line, STR("#module ")))
			return true;
		if (!line.len || line.p[0] == '#')
			continue;

		struct str rest = str_from(line, parse_kind(line, &kind));
		count_t count;

		if (rest.len == line.len || !rest.len || rest.p[0] == '\t')
			return rest.len && rest.len < line.len;
		/* Rejoined with spaces: "sample 12 seconds/100 - 0x1240". */
		return count_parse(str_word(&rest), &count) &&
		       !count_parse(str_word(&rest), &count) && memmem(rest.p, rest.len, " -", 2);
	}
	return false;
}
