/* The wire format of protocol buffers, as far as pprof uses it. */
#ifndef PROF_FORMAT_PPROF_WIRE_H
#define PROF_FORMAT_PPROF_WIRE_H
#include "base/cursor.h"
#include "base/output.h"

enum wire_type {
	WIRE_VARINT = 0,
	WIRE_64 = 1,
	WIRE_BYTES = 2,
	WIRE_32 = 5,
};

struct field {
	uint64_t number;
	enum wire_type wire;
	uint64_t value;
	struct cursor body; /* of WIRE_BYTES */
};

static inline uint64_t take_varint(struct cursor *cur)
{
	uint64_t value = 0;

	for (unsigned shift = 0; shift < 64 && cur->at < cur->end; shift += 7) {
		uint8_t byte = cur->data[cur->at++];

		value |= (uint64_t)(byte & 0x7f) << shift;
		if (byte < 0x80)
			return value;
	}
	cur->overrun = true;
	return 0;
}

/* False at the end of @cur, or with `overrun` set if the field is damaged. */
static inline bool take_field(struct cursor *cur, struct field *field)
{
	if (!cursor_left(cur) || cur->overrun)
		return false;

	uint64_t key = take_varint(cur);

	field->number = key >> 3;
	field->wire = key & 7;
	field->value = 0;
	if (field->wire == WIRE_VARINT)
		field->value = take_varint(cur);
	else if (field->wire == WIRE_BYTES)
		field->body = cursor_part(cur, take_varint(cur));
	else if (field->wire == WIRE_64 || field->wire == WIRE_32)
		cursor_take(cur, field->wire == WIRE_64 ? 8 : 4);
	else
		cur->overrun = true;
	return !cur->overrun;
}

static inline void put_varint(struct output *out, uint64_t value)
{
	char *to = output_reserve(out, 10);

	for (; value >= 0x80; value >>= 7)
		*to++ = (char)(value | 0x80);
	*to++ = (char)value;
	output_commit(out, to);
}

/* A field that is left out reads as 0. */
static inline void put_integer(struct output *out, unsigned field, uint64_t value)
{
	if (!value)
		return;
	put_varint(out, field << 3 | WIRE_VARINT);
	put_varint(out, value);
}

static inline void put_bytes(struct output *out, unsigned field, struct str bytes)
{
	put_varint(out, field << 3 | WIRE_BYTES);
	put_varint(out, bytes.len);
	output_str(out, bytes);
}

/* Move what @body has collected into @out. */
static inline void put_message(struct output *out, unsigned field, struct output *body)
{
	put_bytes(out, field, output_bytes(body));
	body->buffer.n = 0;
}

#endif
