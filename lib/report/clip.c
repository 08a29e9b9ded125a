#include "report/clip.h"

#include "analysis/naming.h"
#include "report/markup.h"

static struct str after_character(struct str text)
{
	size_t length = utf8_length(text);

	return str_from(text, MAX(length, 1));
}

size_t text_length(struct str text)
{
	size_t n = 0;

	for (; text.len; n++)
		text = after_character(text);
	return n;
}

struct str text_head(struct str text, size_t n)
{
	struct str rest = text;

	for (; n && rest.len; n--)
		rest = after_character(rest);
	return (struct str){ text.p, text.len - rest.len };
}

struct str name_abridged(struct str name, struct output *scratch)
{
	scratch->buffer.n = 0;
	fold_templates(name, scratch);

	struct str folded = output_bytes(scratch);
	size_t end = folded.len - (str_ends(folded, STR(") const")) ? strlen(" const") : 0);

	for (size_t i = end, depth = 0; i-- && folded.p[end - 1] == ')';) {
		depth += folded.p[i] == ')';
		if (folded.p[i] == '(' && !--depth)
			return i && folded.p[i - 1] != ' ' ? (struct str){ folded.p, i } : folded;
	}
	return folded;
}

/* The bytes in the first "namespace::" or "package/" of @name, or 0. */
static size_t qualifier_length(struct str name)
{
	for (size_t i = 0; i + 1 < name.len; i++) {
		char next = name.p[i + 1];

		if (name.p[i] == ':' && next == ':')
			return i + 2;
		if (name.p[i] == '/' && (next | 0x20) >= 'a' && (next | 0x20) <= 'z')
			return i + 1;
	}
	return 0;
}

struct str name_unqualified(struct str name, size_t n)
{
	for (size_t length = text_length(name), cut;
	     length > n && (cut = qualifier_length(name));) {
		length -= text_length((struct str){ name.p, cut });
		name = str_from(name, cut);
	}
	return name;
}
