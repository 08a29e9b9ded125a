#include "binary/rust_escapes.h"

#define LAST_CODE_POINT 0x10ffff

/* The character that "$@code$" stands for, or 0. */
static uint32_t code_point_of(struct str code)
{
	static const char codes[][3] = { "SP", "BP", "RF", "LT", "GT", "LP", "RP", "C" };
	uint64_t point;

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++) {
		if (str_eq(code, str_of(codes[i])))
			return (uint32_t)"@*&<>(),"[i];
	}
	return str_starts(code, STR("u")) && parse_hex(str_from(code, 1), &point) &&
			       point <= LAST_CODE_POINT
		       ? (uint32_t)point
		       : 0;
}

static char *put_utf8(char *to, uint32_t point)
{
	static const uint8_t leads[] = { 0x00, 0xc0, 0xe0, 0xf0 };
	unsigned more = (unsigned)((point >= 0x80) + (point >= 0x800) + (point >= 0x10000));

	*to++ = (char)(leads[more] | point >> 6 * more);
	while (more--)
		*to++ = (char)(0x80 | (point >> 6 * more & 0x3f));
	return to;
}

void rust_decode_escapes(struct output *name)
{
	struct str text = output_bytes(name);

	if (!text.len || !memmem(text.p, text.len, "$u", 2))
		return;

	/* No character is longer than its escape. */
	char *to = name->buffer.v;

	while (text.len) {
		const char *end = *text.p == '$' ? memchr(text.p + 1, '$', text.len - 1) : nullptr;
		uint32_t point = end ? code_point_of(str_between(text.p + 1, end)) : 0;

		if (point) {
			to = put_utf8(to, point);
			text = str_between(end + 1, text.p + text.len);
		} else if (str_starts(text, STR(".."))) {
			to = put_str(to, STR("::"));
			text = str_from(text, 2);
		} else {
			*to++ = *text.p;
			text = str_from(text, 1);
		}
	}
	output_commit(name, to);
}
