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

struct str name_unqualified(struct str name, size_t n)
{
	size_t length = text_length(name);

	for (const char *colons; length > n && (colons = memmem(name.p, name.len, "::", 2));) {
		struct str qualifier = str_between(name.p, colons + 2);

		length -= text_length(qualifier);
		name = str_from(name, qualifier.len);
	}
	return name;
}
