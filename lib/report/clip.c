#include "report/clip.h"

#include "base/mem.h"
#include "base/simd.h"

size_t printable_length(struct str text)
{
	size_t n = 0;

	for (; text.len - n >= sizeof(bytes16); n += sizeof(bytes16)) {
		bytes16 bytes = simd_load(text.p + n);

		if (simd_bits((bytes16)((bytes < ' ') | (bytes > '~'))))
			break;
	}
	while (n < text.len && text.p[n] >= ' ' && text.p[n] <= '~')
		n++;
	return n;
}

size_t utf8_length(struct str text)
{
	static const uint32_t least[] = { [2] = 0x80, [3] = 0x800, [4] = 0x10000 };
	const uint8_t *bytes = (const uint8_t *)text.p;

	if (!text.len || bytes[0] < 0x80)
		return text.len > 0;

	size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
	uint32_t code = bytes[0] & (0x7fU >> length);

	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8 || length > text.len)
		return 0;
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3fU);
	}
	if (code < least[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

static struct str after_character(struct str text)
{
	size_t length = utf8_length(text);

	return str_from(text, MAX(length, 1));
}

size_t text_length(struct str text)
{
	size_t n = printable_length(text);

	for (text = str_from(text, n); text.len; n++)
		text = after_character(text);
	return n;
}

struct str text_head(struct str text, size_t n)
{
	if (text.len <= n)
		return text;

	struct str rest = text;

	for (; n && rest.len; n--)
		rest = after_character(rest);
	return (struct str){ text.p, text.len - rest.len };
}
