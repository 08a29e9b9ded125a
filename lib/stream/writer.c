#include "stream/writer.h"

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
	if (frame->address_kind == ADDRESS_OFFSET)
		*++to = '+';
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

static size_t room_for(const struct record *records, size_t n)
{
	size_t room = 0;

	for (const struct record *rec = records; rec < records + n; rec++) {
		const struct frame *frame = rec->frames, *end = frame + rec->depth;

		room += rec->unit.name.len + 4 * NUMBER_MAX;
		do
			room += frame->module.len + frame->function.len + frame->file.len +
				2 * NUMBER_MAX;
		while (++frame < end);
	}
	return room;
}

/* A quick test, which misses equal names that are not one string. */
static inline bool unit_is_same(const struct unit *a, const struct unit *b)
{
	return a->name.p == b->name.p && a->name.len == b->name.len && a->mul == b->mul &&
	       a->div == b->div && a->mean == b->mean;
}

void records_write(struct output *out, const struct record *records, size_t n)
{
	char *to = output_reserve(out, room_for(records, n));
	struct str unit = { 0 };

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
		do
			to = put_frame(to, frame);
		while (++frame < end);
		*to++ = '\n';
	}
	output_commit(out, to);
}

static int write_records(struct sink *sink, const struct record *records, size_t n,
			 struct error *err)
{
	struct output *out = container_of(sink, struct writer, sink)->out;

	records_write(out, records, n);
	return output_check(out, err);
}

static int write_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return write_records(sink, rec, 1, err);
}

static int write_note(struct sink *sink, struct str line, struct error *err)
{
	struct writer *writer = container_of(sink, struct writer, sink);
	size_t seen = writer->notes.keys.n;

	if (names_add(&writer->notes, line) == seen) {
		char *to = put_str(output_reserve(writer->out, line.len + 1), line);

		*to++ = '\n';
		output_commit(writer->out, to);
	}
	return output_check(writer->out, err);
}

void writer_init(struct writer *writer, struct output *out)
{
	*writer = (struct writer){
		.sink = { .record = write_record, .records = write_records, .note = write_note },
		.out = out
	};
	output_str(out, STR(VERSION_NOTE "\n"));
}

void writer_free(struct writer *writer)
{
	names_free(&writer->notes);
}
