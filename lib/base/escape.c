#include "base/escape.h"

#include "base/number.h"
#include "base/simd.h"

static const char named_bytes[] = "\t\n\r\\";
static const char byte_names[] = "tnr\\";

static bool is_control_point(uint32_t point)
{
	return point < 0x20 || (point >= 0x7f && point <= 0x9f) || point == 0x61c ||
	       point == 0x200e || point == 0x200f || (point >= 0x202a && point <= 0x202e) ||
	       (point >= 0x2066 && point <= 0x2069);
}

size_t character_length(struct str text, bool *is_control)
{
	static const uint32_t lowest_point[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	unsigned char lead = (unsigned char)text.p[0];
	size_t len = lead < 0xc2 || lead > 0xf4 ? 1 : lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4, n = 1;
	uint32_t point = lead & 0x7fU >> len;

	for (; n < len && n < text.len && (text.p[n] & 0xc0) == 0x80; n++)
		point = point << 6 | (text.p[n] & 0x3f);

	bool is_sequence = len > 1 && n == len && point >= lowest_point[len];

	*is_control = is_control_point(is_sequence ? point : lead);
	return is_sequence ? len : 1;
}

static char *put_escape(char *to, char byte)
{
	const char *named = byte ? strchr(named_bytes, byte) : nullptr;

	*to++ = '\\';
	if (named) {
		*to++ = byte_names[named - named_bytes];
		return to;
	}
	*to++ = 'x';
	*to++ = "0123456789abcdef"[byte >> 4 & 15];
	*to++ = "0123456789abcdef"[byte & 15];
	return to;
}

char *put_visible(char *to, struct str *text)
{
	bool is_control;
	struct str character = { text->p, character_length(*text, &is_control) };

	*text = str_from(*text, character.len);
	if (!is_control)
		return put_str(to, character);
	for (size_t i = 0; i < character.len; i++)
		to = put_escape(to, character.p[i]);
	return to;
}

static bool any_may_need_escape(bytes16 bytes)
{
	return simd_bits(simd_not_printable(bytes) | (bytes16)(bytes == '\\'));
}

bool may_need_escape(struct str raw)
{
	bytes16 last = (bytes16){} + ' ';

	if (raw.len <= sizeof(last)) {
		put_str((char *)&last, raw);
		return any_may_need_escape(last);
	}
	for (size_t i = 0; i + sizeof(last) < raw.len; i += sizeof(last)) {
		if (any_may_need_escape(simd_load(raw.p + i)))
			return true;
	}
	return any_may_need_escape(simd_load(raw.p + raw.len - sizeof(last)));
}

struct str escape(struct arena *arena, struct str raw)
{
	if (str_eq(raw, STR("-")))
		return STR("\\x2d");
	if (!may_need_escape(raw))
		return raw;

	char *text = arena_alloc(arena, 4 * raw.len + 1), *to = text;

	while (raw.len) {
		if (raw.p[0] == '\\')
			*to++ = '\\';
		to = put_visible(to, &raw);
	}
	*to = '\0';
	return str_between(text, to);
}

struct str unescape(struct arena *arena, struct str text)
{
	char *raw = arena_alloc(arena, text.len + 1), *to = raw;

	for (size_t i = 0; i < text.len; i++) {
		bool escaped = text.p[i] == '\\' && i + 1 < text.len && text.p[i + 1];
		const char *name = escaped ? strchr(byte_names, text.p[i + 1]) : nullptr;
		uint64_t byte;

		if (name) {
			*to++ = named_bytes[name - byte_names];
			i++;
		} else if (escaped && text.p[i + 1] == 'x' && i + 3 < text.len &&
			   parse_hex((struct str){ text.p + i + 2, 2 }, &byte)) {
			*to++ = (char)byte;
			i += 3;
		} else {
			*to++ = text.p[i];
		}
	}
	*to = '\0';
	return str_between(raw, to);
}
