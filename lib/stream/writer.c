#include "stream/writer.h"

#include "stream/fact_line.h"
#include "stream/words.h"

ALWAYS_INLINE char *put_text_field(char *to, struct str text)
{
	put_str(to, STR("\t-"));
	return text.len ? put_str(to + 1, text) : to + 2;
}

ALWAYS_INLINE char *put_number_field(char *to, uint64_t number)
{
	put_str(to, STR("\t-"));
	return number ? put_decimal(to + 1, number) : to + 2;
}

ALWAYS_INLINE char *put_address_field(char *to, const struct frame *frame)
{
	put_str(to, STR("\t-"));
	if (frame->address_kind == ADDRESS_NONE)
		return to + 2;
	if (frame->address_kind == ADDRESS_OFFSET) {
		to = put_str(to + 1, frame->anchor);
		*to = '+';
	}
	return put_hex(to + 1, frame->address);
}

ALWAYS_INLINE char *put_frame(char *to, const struct frame *frame)
{
	to = put_text_field(to, frame->module);
	to = put_address_field(to, frame);
	if (frame->role == FRAME_RECORDED)
		to = put_number_field(to, frame->size);
	else
		to = put_text_field(to, role_words[frame->role]);
	to = put_text_field(to, frame->function);
	put_str(to, STR("\t-\t-"));
	if (!(frame->file.len | frame->line))
		return to + 4;
	to = put_text_field(to, frame->file);
	return put_number_field(to, frame->line);
}

#define KEPT_CALLERS 256

/* The text of the last stack that was written. */
struct written_callers {
	const char *end;
	size_t length[KEPT_CALLERS + 1]; /* length[n] is that of its n outermost frames */
};

/* Write the frames of @rec. Those that it shares with @before, if that is a stack, are copied. */
static char *put_stack(char *to, const struct record *rec, const struct record *before,
		       struct written_callers *callers)
{
	bool follows_stack = before && before->depth >= FRAMES_WORTH_SHARING;
	size_t shared = follows_stack ? record_shared_frames(rec, before) : 0;
	const char *starts[KEPT_CALLERS + 1];

	shared = MIN(shared, KEPT_CALLERS);
	for (size_t left = rec->depth; left > shared; left--) {
		starts[MIN(left, KEPT_CALLERS)] = to;
		to = put_frame(to, &rec->frames[rec->depth - left]);
	}
	if (shared)
		to = mempcpy(to, callers->end - callers->length[shared], callers->length[shared]);
	for (size_t n = shared + 1; n <= MIN(rec->depth, KEPT_CALLERS); n++)
		callers->length[n] = (size_t)(to - starts[n]);
	callers->end = to;
	return to;
}

static size_t room_for(const struct record *records, size_t n)
{
	size_t room = 0;

	for (const struct record *rec = records; rec < records + n; rec++) {
		const struct frame *frame = rec->frames, *end = frame + rec->depth;

		room += rec->unit.name.len + 5 * NUMBER_MAX;
		do
			room += frame->module.len + frame->function.len + frame->file.len +
				frame_anchor(frame).len + 2 * NUMBER_MAX;
		while (++frame < end);
	}
	return room;
}

/* A quick test, which misses equal names that are not one string. */
static inline bool unit_is_same(const struct unit *a, const struct unit *b)
{
	return str_is_same(a->name, b->name) && a->mul == b->mul && a->div == b->div;
}

/* Commit @text, which lies in room that was reserved, with each START_WORD in it escaped. */
static void commit_escaped(struct output *out, struct str text)
{
	if (!find_start_word(text)) {
		output_commit(out, text.p + text.len);
		return;
	}

	struct output escaped = {};

	for (const char *word; (word = find_start_word(text));) {
		output_str(&escaped, str_between(text.p, word));
		output_str(&escaped, ESCAPED_START_WORD);
		text = str_between(word + START_WORD.len, text.p + text.len);
	}
	output_str(&escaped, text);
	output_str(out, output_bytes(&escaped));
	output_free(&escaped);
}

void records_write(struct output *out, const struct record *records, size_t n)
{
	char *start = output_reserve(out, room_for(records, n)), *to = start;
	struct str unit = {};
	struct written_callers callers;

	callers.end = start;

	for (const struct record *rec = records; rec < records + n; rec++) {
		const struct frame *frame = rec->frames, *end = frame + rec->depth;
		struct str kind = kind_words[rec->kind];

		memcpy(to, kind.p, KIND_WORD_SIZE);
		to += kind.len;
		*to++ = '\t';
		to = put_count(to, rec->count);
		*to++ = '\t';
		if (rec > records && unit_is_same(&rec->unit, &rec[-1].unit))
			put_str(to, unit);
		else
			unit = str_between(to, put_unit(to, &rec->unit));
		to += unit.len;
		if (rec->unit.varying) {
			*to++ = '@';
			to = put_count(to, rec->samples);
		}
		if (rec->depth >= FRAMES_WORTH_SHARING) {
			to = put_stack(to, rec, rec > records ? rec - 1 : nullptr, &callers);
		} else {
			do
				to = put_frame(to, frame);
			while (++frame < end);
		}
		*to++ = '\n';
	}
	commit_escaped(out, str_between(start, to));
}

static int write_records(struct sink *sink, const struct record *records, size_t n,
			 struct error *err)
{
	struct output *out = container_of(sink, struct writer, sink)->out;

	records_write(out, records, n);
	return output_check(out, err);
}

static int write_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct writer *writer = container_of(sink, struct writer, sink);
	struct fact key = *fact;

	/* A whole name is long, and its hash stands for it. */
	if (key.kind == FACT_NAME)
		key.name.text.len = MIN(key.name.text.len, 1);
	if (!facts_add(&writer->written, &key))
		return 0;

	/* With this much room, the line stays in the buffer while it is written. */
	char *start = output_reserve(writer->out, fact_line_room(fact));

	fact_write(writer->out, fact);
	output_char(writer->out, '\n');

	const char *end = writer->out->buffer.v + writer->out->buffer.n;

	output_commit(writer->out, start);
	commit_escaped(writer->out, str_between(start, end));
	return output_check(writer->out, err);
}

void stream_start(struct output *out)
{
	struct error found_again_later;

	if (out->has_written || out->buffer.n)
		return;
	output_str(out, STR(START_LINE "\n"));
	output_flush(out, &found_again_later);
}

void writer_init(struct writer *writer, struct output *out)
{
	*writer = (struct writer){ .sink = { .records = write_records, .fact = write_fact },
				   .out = out };
	stream_start(out);
}

int writer_close(struct writer *writer, int rc)
{
	if (rc >= 0)
		output_str(writer->out, STR(END_LINE "\n"));
	facts_free(&writer->written);
	return rc;
}
