#include "report/annotate/visible.h"

#include "base/clip.h"
#include "base/escape.h"

/* This is also the most bytes that any one byte turns into. */
enum {
	TAB_WIDTH = 8,
};

/* Put the character @code, from U+0080 to U+00FF. Terminals obey the first 32 of those. */
static char *put_latin1(char *to, unsigned char code)
{
	if (code < 0xa0)
		return put_visible(to, &(struct str){ (const char *)&code, 1 });
	*to++ = (char)(0xc0 | code >> 6);
	*to++ = (char)(0x80 | (code & 0x3f));
	return to;
}

static char *put_text(char *to, struct str raw, bool keep_tabs)
{
	for (size_t len, column = 0; raw.len; raw = str_from(raw, MAX(len, 1))) {
		len = printable_length(raw);
		if (len) {
			to = put_str(to, (struct str){ raw.p, len });
			column += len;
			continue;
		}

		unsigned char byte = (unsigned char)raw.p[0];

		len = utf8_length(raw);
		column += len > 1 ? text_width((struct str){ raw.p, len }) : 1;
		if (byte == '\t' && keep_tabs) {
			*to++ = '\t';
		} else if (byte == '\t') {
			for (*to++ = ' '; column % TAB_WIDTH; column++)
				*to++ = ' ';
		} else if (byte >= 0x80 && (!len || byte == 0xc2)) {
			to = put_latin1(to, len ? (unsigned char)raw.p[1] : byte);
		} else {
			to = put_visible(to, &(struct str){ raw.p, MAX(len, 1) });
		}
	}
	return to;
}

struct str visible_text(struct arena *arena, struct str raw)
{
	char *text = arena_alloc(arena, TAB_WIDTH * raw.len + 1), *end = put_text(text, raw, false);

	*end = '\0';
	return str_between(text, end);
}

void visible_print(struct output *out, struct str raw)
{
	output_commit(out, put_text(output_reserve(out, TAB_WIDTH * raw.len), raw, true));
}
