#include "base/escape.h"

#include "base/number.h"
#include "base/simd.h"

static const char named_bytes[] = "\t\n\r\\";
static const char byte_names[] = "tnr\\";

static bool is_control(char byte)
{
	return (unsigned char)byte < 0x20 || byte == 0x7f;
}

static char *put_escape(char *to, char byte)
{
	const char *named = byte ? strchr(named_bytes, byte) : NULL;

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

char *put_visible(char *to, char byte)
{
	if (is_control(byte))
		return put_escape(to, byte);
	*to = byte;
	return to + 1;
}

static bool any_needs_escape(bytes16 bytes)
{
	return simd_bits(simd_controls(bytes) | (bytes16)(bytes == '\\'));
}

static bool needs_escape(struct str raw)
{
	bytes16 last = (bytes16){ 0 } + ' ';

	if (raw.len <= sizeof(last)) {
		put_str((char *)&last, raw);
		return any_needs_escape(last);
	}
	for (size_t i = 0; i + sizeof(last) < raw.len; i += sizeof(last)) {
		if (any_needs_escape(simd_load(raw.p + i)))
			return true;
	}
	return any_needs_escape(simd_load(raw.p + raw.len - sizeof(last)));
}

struct str escape(struct arena *arena, struct str raw)
{
	if (str_eq(raw, STR("-")))
		return STR("\\x2d");
	if (!needs_escape(raw))
		return raw;

	char *text = arena_alloc(arena, 4 * raw.len + 1), *to = text;

	for (size_t i = 0; i < raw.len; i++)
		to = raw.p[i] == '\\' ? put_escape(to, '\\') : put_visible(to, raw.p[i]);
	*to = '\0';
	return str_between(text, to);
}

struct str unescape(struct arena *arena, struct str text)
{
	char *raw = arena_alloc(arena, text.len + 1), *to = raw;

	for (size_t i = 0; i < text.len; i++) {
		bool escaped = text.p[i] == '\\' && i + 1 < text.len && text.p[i + 1];
		const char *name = escaped ? strchr(byte_names, text.p[i + 1]) : NULL;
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
