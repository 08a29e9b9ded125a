#include "report/annotate/brief.h"

#include "analysis/naming.h"

/* Where the parameters that end @name start; its length if it has none. */
static size_t parameters_at(struct str name)
{
	const char *close = name.len ? memrchr(name.p, ')', name.len) : NULL;
	size_t end = close ? (size_t)(close - name.p) + 1 : 0, depth = 0;

	/* Only " const", " [clone .isra.0]" and the like may follow them. */
	if (!close || (end < name.len && close[1] != ' ') ||
	    memmem(close, name.len - end + 1, "::", 2))
		return name.len;
	while (--end) {
		depth += name.p[end] == ')';
		if (name.p[end] == '(' && !--depth)
			return end;
	}
	return name.len;
}

/* The return type ends at the last space outside brackets, but an operator's name may hold one. */
static struct str without_return_type(struct str name)
{
	size_t start = 0, depth = 0;

	for (size_t i = 0; i < name.len && !str_starts(str_from(name, i), STR("operator")); i++) {
		depth += name.p[i] == '(' || name.p[i] == '{' || name.p[i] == '[';
		depth -= depth && (name.p[i] == ')' || name.p[i] == '}' || name.p[i] == ']');
		if (name.p[i] == ' ' && !depth && !str_starts(str_from(name, i), STR(" const::")))
			start = i + 1;
	}
	return str_from(name, start);
}

struct str brief_name(struct arena *arena, struct str name)
{
	struct output folded = { 0 };

	fold_templates(name, &folded);
	name = output_bytes(&folded);

	size_t len = parameters_at(name);

	name = arena_copy(arena,
			  len < name.len ? without_return_type((struct str){ name.p, len }) : name);
	output_free(&folded);
	return name;
}
