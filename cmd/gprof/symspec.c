#include "gprof/symspec.h"

#include "binary/demangle.h"
#include "name/parts.h"

/* A pattern in @arena for the function called @name, in which no character is a wildcard. */
static const char *literal_pattern(struct arena *arena, struct str name)
{
	/* A pattern never matches a return type. */
	name = str_from(name, name_parse(name).return_type.len);

	char *pattern = arena_alloc(arena, 2 * name.len + 1), *to = pattern;

	for (size_t i = 0; i < name.len; i++) {
		if (strchr("*?[\\", name.p[i]))
			*to++ = '\\';
		*to++ = name.p[i];
	}
	*to = '\0';
	return pattern;
}

/* gprof users give linker names, so match what @function demangles to as well. */
static void add_function_patterns(struct symspec *spec, struct str function)
{
	static const struct naming languages[] = { { .fortran = true }, { .ada = true } };
	struct str raw = arena_copy(&spec->arena, function);
	struct demangler demangler = {};

	patterns_add(&spec->function, raw.p);
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		struct str name = demangle(&languages[i], raw, &demangler);

		if (!str_eq(name, raw))
			patterns_add(&spec->function, literal_pattern(&spec->arena, name));
	}
	demangler_free(&demangler);
}

/* The last colon that is not half of a "::" or within an "[abi:tag]", or null. */
static const char *dividing_colon(const char *text)
{
	const char *found = nullptr;

	for (const char *at = text; *at && *at != '['; at++) {
		if (at[0] == ':' && at[1] == ':')
			at++;
		else if (at[0] == ':')
			found = at;
	}
	return found;
}

/* Whether @slash is that of "operator/" or "operator/=". */
static bool is_division(const char *text, const char *slash)
{
	struct str before = str_between(text, slash);

	return (str_eq(before, STR("operator")) || str_ends(before, STR(":operator")) ||
		str_ends(before, STR(" operator")) || str_ends(before, STR("*operator")) ||
		str_ends(before, STR("/operator"))) &&
	       (!slash[1] || strchr("=(</[* ", slash[1]));
}

const char *symspec_arc_slash(const char *text)
{
	const char *slash = strchr(text, '/');

	while (slash && is_division(text, slash))
		slash = strchr(slash + 1, '/');
	return slash;
}

void symspec_init(struct symspec *spec, struct str text)
{
	*spec = (struct symspec){};
	text = arena_copy(&spec->arena, text);
	spec->text = text.p;

	const char *colon = dividing_colon(text.p);
	struct str rest = colon ? str_of(colon + 1) : text;

	if (colon)
		spec->file = str_between(text.p, colon);
	else if (strchr(text.p, '.'))
		spec->file = text;
	if (rest.len && !parse_decimal(rest, &spec->line))
		add_function_patterns(spec, rest);
}

void symspec_free(struct symspec *spec)
{
	patterns_free(&spec->function);
	free(spec->matches);
	arena_free(&spec->arena);
}

static bool is_named(struct symspec *spec, struct str name)
{
	return !spec->function.list.n ||
	       patterns_match(&spec->function, &(struct pattern_target){ .function = name });
}

/* Whether @path is @tail, or ends with it after a slash. */
static bool path_ends_in(struct str path, struct str tail)
{
	return str_ends(path, tail) &&
	       (path.len == tail.len || path.p[path.len - tail.len - 1] == '/');
}

bool symspec_matches(struct symspec *spec, struct str name, const struct frame *frame)
{
	struct str file = str_without_dot(spec->file);
	bool in_file = path_ends_in(frame->file, file) ||
		       (frame->file.len && path_ends_in(file, frame->file));

	/* To gprof, text with a dot and no colon is a file. Here it may be "f.part.0" too. */
	if (spec->file.len && str_eq(spec->file, str_of(spec->text)))
		return in_file || is_named(spec, name);
	return (in_file || !spec->file.len) && (!spec->line || spec->line == frame->line) &&
	       is_named(spec, name);
}
