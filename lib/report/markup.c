#include "report/markup.h"

#include "base/clip.h"

#define REPLACEMENT STR("\xef\xbf\xbd")

/* Tabs and line ends need entities because parsers turn them into spaces in an attribute. */
static const char *const entities[256] = {
	['&'] = "&amp;",  ['<'] = "&lt;",  ['>'] = "&gt;",   ['"'] = "&quot;",
	['\''] = "&#39;", ['\t'] = "&#9;", ['\n'] = "&#10;", ['\r'] = "&#13;",
};

/* What stands for @character, which is empty if it is invalid UTF-8. */
static struct str markup_of(struct str character)
{
	uint8_t first = character.len ? (uint8_t)character.p[0] : 0;

	if (entities[first])
		return str_of(entities[first]);
	if (first < ' ' || str_eq(character, STR("\xef\xbf\xbe")) ||
	    str_eq(character, STR("\xef\xbf\xbf")))
		return REPLACEMENT;
	return character;
}

void markup_text(struct output *out, struct str text)
{
	for (size_t printable = 0; text.len;) {
		size_t length = 0;

		/* Measure each printable run once, however many entities it holds. */
		if (!printable)
			printable = printable_length(text);
		while (length < printable && !entities[(uint8_t)text.p[length]])
			length++;
		if (length) {
			output_str(out, (struct str){ text.p, length });
		} else {
			length = utf8_length(text);
			output_str(out, markup_of((struct str){ text.p, length }));
		}
		printable -= MIN(length, printable);
		text = str_from(text, MAX(length, 1));
	}
}
