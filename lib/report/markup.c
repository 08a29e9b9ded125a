#include "report/markup.h"

#include "report/clip.h"

#define REPLACEMENT STR("\xef\xbf\xbd")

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

/* How many bytes at the start of @text surely stand for themselves. */
static size_t plain_length(struct str text)
{
	size_t n = 0;

	while (n < text.len && text.p[n] >= ' ' && text.p[n] <= '~' && text.p[n] != '&' &&
	       text.p[n] != '<' && text.p[n] != '>' && text.p[n] != '"' && text.p[n] != '\'')
		n++;
	return n;
}

void markup_text(struct output *out, struct str text)
{
	while (text.len) {
		size_t length = plain_length(text);
		struct str markup = { text.p, length };

		if (!length) {
			length = utf8_length(text);
			markup = length ? markup_of((struct str){ text.p, length }) : REPLACEMENT;
		}
		output_str(out, markup);
		text = str_from(text, MAX(length, 1));
	}
}
