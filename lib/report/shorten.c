#include "report/shorten.h"

#include "analysis/naming.h"
#include "report/clip.h"

static struct str folded(struct str name, struct output *scratch)
{
	scratch->buffer.n = 0;
	fold_templates(name, scratch);
	return output_bytes(scratch);
}

struct str name_abridged(struct str name, struct output *scratch)
{
	name = folded(name, scratch);

	size_t end = name.len - (str_ends(name, STR(") const")) ? strlen(" const") : 0);
	struct str head = name_before_parentheses(name, end);

	return head.len && !str_ends(head, STR(" ")) ? head : name;
}

struct str name_brief(struct str name, struct output *scratch)
{
	name = folded(name, scratch);

	const char *close = name.len ? memrchr(name.p, ')', name.len) : NULL;
	size_t end = close ? (size_t)(close - name.p) + 1 : 0;
	struct str head = name_before_parentheses(name, end), tail = str_from(name, end);

	/* Only " const", " [clone .isra.0]" and the like may follow the parameters. */
	if (!head.len || (tail.len && (tail.p[0] != ' ' || memmem(tail.p, tail.len, "::", 2))))
		return name;
	return name_without_return_type(head);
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
