#include "format/pprof/functions.h"

#include <inttypes.h>
#include <regex.h>

#include "base/output.h"

enum {
	/* regcomp() needs time and stack that grow quickly with these. */
	MAX_EXPRESSION = 8192,
	MAX_REPEATS = 48,
};

/*
 * Append the RE2 expression @from as a POSIX one. False if it has something that POSIX lacks, or
 * that glibc can take very long over: a counted or doubled repeat, a repeated group, or an anchor
 * inside an alternative. The whole name must match anyway, so other anchors are left out.
 */
static bool translate(struct str from, struct output *to)
{
	unsigned repeats = 0;
	char last = '|';

	for (size_t i = 0; i < from.len; i++) {
		char c = from.p[i];
		bool is_repeat = c == '*' || c == '+' || c == '?';

		if ((c == '^' && last == '|') ||
		    (c == '$' && (i + 1 == from.len || from.p[i + 1] == '|')))
			continue;
		if (!c || c == '{' || c == '$' || (c == '^' && last != '[') ||
		    (is_repeat && strchr(c == '?' ? "*+?" : "*+?)", last)))
			return false;
		repeats += is_repeat;
		last = c;
		if (c == '\\' && i + 1 < from.len) {
			char escaped = from.p[++i];

			if (escaped == 'd')
				output_str(to, STR("[0-9]"));
			else if (strchr("<>`'", escaped)) /* glibc reads these as anchors */
				output_char(to, escaped);
			else if (strchr("ws\\.+*?()|[]{}^$:-_/~ ", escaped))
				output_str(to, (struct str){ from.p + i - 1, 2 });
			else
				return false;
		} else {
			output_char(to, c);
			i += str_starts(str_from(from, i), STR("(?:")) ? 2 : 0;
		}
	}
	return repeats <= MAX_REPEATS;
}

static bool compile(regex_t *regex, struct str expression)
{
	struct output text = {};

	output_str(&text, STR("^("));

	bool usable = expression.len <= MAX_EXPRESSION && translate(expression, &text);

	output_str(&text, STR(")$\0"));
	usable = usable && !regcomp(regex, text.buffer.v, REG_EXTENDED | REG_NOSUB);
	output_free(&text);
	return usable;
}

/* What pprof matches: the name without its parameters, or the dot that PowerPC puts before it. */
static struct str matched_part(struct str name)
{
	name = str_from(name, str_starts(name, STR(".")));
	for (size_t i = 0; i < name.len; i++) {
		struct str rest = str_from(name, i);

		if (str_starts(rest, STR("operator()")))
			i += STR("operator(").len;
		else if (name.p[i] == '(' && !str_starts(rest, STR("(anonymous namespace)")))
			return (struct str){ name.p, i };
	}
	return name;
}

bool pprof_mark_dropped(struct pprof_function *functions, size_t n, struct str drop,
			struct str keep)
{
	regex_t drops, keeps;

	if (!compile(&drops, drop))
		return false;

	bool usable = compile(&keeps, keep);

	for (size_t i = 0; usable && i < n; i++) {
		char *name = mem_printf("%.*s", STR_FMT(matched_part(functions[i].name)));

		functions[i].dropped = *name && !regexec(&drops, name, 0, nullptr, 0) &&
				       regexec(&keeps, name, 0, nullptr, 0);
		free(name);
	}
	if (usable)
		regfree(&keeps);
	regfree(&drops);
	return usable;
}

/* A function that may need a new name. */
struct pprof_namesake {
	struct pprof_function *function;
	uint32_t group; /* the same for one name in one module */
};

static int by_group_and_place(const void *left, const void *right)
{
	const struct pprof_namesake *a = left, *b = right;
	struct str file_a = a->function->file, file_b = b->function->file;
	int order = COMPARE(a->group, b->group);

	order = order ? order : str_cmp(str_basename(file_a), str_basename(file_b));
	order = order ? order : str_cmp(file_a, file_b);
	return order ? order : COMPARE(a->function->start_line, b->function->start_line);
}

/* Rename the @n sorted functions of one group, unless they all start in one place. */
static void rename_group(const struct pprof_namesake *group, size_t n, struct arena *arena)
{
	bool by_file = false, by_path = false, by_line = false;

	for (size_t i = 1; i < n; i++) {
		const struct pprof_function *a = group[i - 1].function, *b = group[i].function;
		bool same_file = str_eq(a->file, b->file);

		by_file |= !same_file;
		by_path |= !same_file && str_eq(str_basename(a->file), str_basename(b->file));
		by_line |= same_file && a->start_line && a->start_line != b->start_line;
	}
	for (size_t i = 0; (by_file || by_line) && i < n; i++) {
		struct pprof_function *function = group[i].function;
		struct str place = by_path ? function->file : str_basename(function->file);

		if (by_line && function->start_line)
			place = arena_printf(arena, "%.*s:%" PRIu64, STR_FMT(place),
					     function->start_line);
		function->name =
			arena_printf(arena, "%.*s [%.*s]", STR_FMT(function->name), STR_FMT(place));
	}
}

void pprof_rename_namesakes(struct pprof_function *functions, size_t n, struct arena *arena)
{
	VEC(struct pprof_namesake) list = {};
	struct strings names = {};
	struct pairs groups = {};

	for (struct pprof_function *function = functions; function < functions + n; function++) {
		if (function->module == NO_ID || !function->name.len || !function->file.len)
			continue;
		vec_add(&list, (struct pprof_namesake){
				       function, pairs_add(&groups, function->module,
							   strings_add(&names, function->name)) });
	}
	if (groups.keys.n < list.n)
		vec_sort(&list, by_group_and_place);
	for (size_t first = 0, end = 0; first < list.n; first = end) {
		while (end < list.n && list.v[end].group == list.v[first].group)
			end++;
		rename_group(list.v + first, end - first, arena);
	}
	vec_free(&list);
	strings_free(&names);
	pairs_free(&groups);
}
