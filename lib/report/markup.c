#include "report/markup.h"

#define REPLACEMENT STR("\xef\xbf\xbd")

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

/* What stands for the well-formed @character. */
static struct str markup_of(struct str character)
{
	switch (character.p[0]) {
	case '&':
		return STR("&amp;");
	case '<':
		return STR("&lt;");
	case '>':
		return STR("&gt;");
	case '"':
		return STR("&quot;");
	case '\'':
		return STR("&#39;");
	/* Parsers turn these three into spaces in an attribute. */
	case '\t':
		return STR("&#9;");
	case '\n':
		return STR("&#10;");
	case '\r':
		return STR("&#13;");
	case '\xef':
		if (str_eq(character, STR("\xef\xbf\xbe")) ||
		    str_eq(character, STR("\xef\xbf\xbf")))
			return REPLACEMENT;
		return character;
	default:
		return (uint8_t)character.p[0] < ' ' ? REPLACEMENT : character;
	}
}

void markup_text(struct output *out, struct str text)
{
	while (text.len) {
		size_t length = utf8_length(text);

		output_str(out, length ? markup_of((struct str){ text.p, length }) : REPLACEMENT);
		text = str_from(text, MAX(length, 1));
	}
}
