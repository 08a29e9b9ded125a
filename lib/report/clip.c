#include "report/clip.h"

#include "base/escape.h"
#include "base/simd.h"

size_t printable_length(struct str text)
{
	size_t n = 0;

	for (; text.len - n >= sizeof(bytes16); n += sizeof(bytes16)) {
		if (simd_bits(simd_not_printable(simd_load(text.p + n))))
			break;
	}
	while (n < text.len && text.p[n] >= ' ' && text.p[n] <= '~')
		n++;
	return n;
}

size_t utf8_length(struct str text)
{
	const uint8_t *bytes = (const uint8_t *)text.p;

	if (!text.len || bytes[0] < 0x80)
		return text.len > 0;

	bool is_control;
	size_t length = character_length(text, &is_control);

	/* character_length() accepts surrogates and code points above U+10FFFF. */
	if (length == 1 || (bytes[0] == 0xed && bytes[1] >= 0xa0) ||
	    (bytes[0] == 0xf4 && bytes[1] >= 0x90))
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
