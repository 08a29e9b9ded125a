#include "stream/writer.h"

#include "stream/words.h"

static char *put_text_field(char *to, struct str text)
{
	to[0] = '\t';
	to[1] = '-';
	return text.len ? put_str(to + 1, text) : to + 2;
}

static char *put_number_field(char *to, uint64_t number)
{
	to[0] = '\t';
	to[1] = (char)(number ? '0' + number % 10 : '-');
	return number > 9 ? put_decimal(to + 1, number) : to + 2;
}

static char *put_frame(char *to, const struct frame *frame)
{
	to = put_text_field(to, frame->module);
	*to++ = '\t';
	if (frame->address_kind == ADDRESS_OFFSET)
		*to++ = '+';
	if (frame->address_kind == ADDRESS_NONE)
		*to++ = '-';
	else
		to = put_hex(to, frame->address);
	if (frame->role == FRAME_RECORDED)
		to = put_number_field(to, frame->size);
	else
		to = put_text_field(to, role_words[frame->role]);
	to = put_text_field(to, frame->function);
	to = put_text_field(to, frame->file);
	return put_number_field(to, frame->line);
}

void record_write(struct output *out, const struct record *rec)
{
	size_t room = rec->unit.name.len + (4 + 2 * rec->depth) * NUMBER_MAX;

	for (const struct frame *frame = rec->frames; frame < rec->frames + rec->depth; frame++)
		room += frame->module.len + frame->function.len + frame->file.len;

	char *to = put_str(output_reserve(out, room), kind_words[rec->kind]);

	*to++ = '\t';
	to = put_count(to, rec->count);
	*to++ = '\t';
	to = put_unit(to, &rec->unit);
	for (size_t i = 0; i < rec->depth; i++)
		to = put_frame(to, &rec->frames[i]);
	*to++ = '\n';
	output_commit(out, to);
}

static int write_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct output *out = container_of(sink, struct writer, sink)->out;

	record_write(out, rec);
	return output_check(out, err);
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
	*writer = (struct writer){ .sink = { .record = write_record, .note = write_note },
				   .out = out };
	output_str(out, STR(VERSION_NOTE "\n"));
}

void writer_free(struct writer *writer)
{
	names_free(&writer->notes);
}
