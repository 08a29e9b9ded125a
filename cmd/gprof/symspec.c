#include "gprof/symspec.h"

#include "analysis/naming.h"
#include "binary/demangle.h"

/* The bytes that make a name a pattern. */
#define WILDCARDS "*?["

static const char *literal(struct arena *arena, struct str name)
{
	if (!strpbrk(name.p, WILDCARDS))
		return name.p;

	char *pattern = arena_alloc(arena, 2 * name.len + 1), *to = pattern;

	for (size_t i = 0; i < name.len; i++) {
		if (strchr(WILDCARDS "\\", name.p[i]))
			*to++ = '\\';
		*to++ = name.p[i];
	}
	*to = '\0';
	return pattern;
}

static void add_spellings(struct symspec *spec, struct str function)
{
	static const struct naming languages[] = { { .fortran = true }, { .ada = true } };
	struct str raw = arena_copy(&spec->arena, function);

	vec_add(&spec->spellings, raw.p);
	for (size_t i = 0; i < ARRAY_SIZE(languages); i++) {
		struct str name = demangle(&languages[i], raw, &spec->arena);

		if (!str_eq(name, raw))
			vec_add(&spec->spellings,
				literal(&spec->arena, arena_copy(&spec->arena, name)));
	}
}

/* The last colon that is not half of a "::" or within an "[abi:tag]", or NULL. */
static const char *divider(const char *text)
{
	const char *found = NULL;

	for (const char *at = text; *at && *at != '['; at++) {
		if (at[0] == ':' && at[1] == ':')
			at++;
		else if (at[0] == ':')
			found = at;
	}
	return found;
}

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
	*spec = (struct symspec){ 0 };
	text = arena_copy(&spec->arena, text);
	spec->text = text.p;

	const char *colon = divider(text.p);
	struct str rest = colon ? str_of(colon + 1) : text;

	if (colon)
		spec->file = str_between(text.p, colon);
	else if (strchr(text.p, '.'))
		spec->file = text;
	if (rest.len && !parse_decimal(rest, &spec->line))
		add_spellings(spec, rest);
}

void symspec_free(struct symspec *spec)
{
	vec_free(&spec->spellings);
	names_free(&spec->matches);
	arena_free(&spec->arena);
}

/* NULL if there is none. */
static const char *spelling_of(const struct symspec *spec, struct str function)
{
	vec_each(spelling, &spec->spellings) {
		if (name_matches(*spelling, function))
			return *spelling;
	}
	return NULL;
}

static bool is_named(const struct symspec *spec, struct str function)
{
	return !spec->spellings.n || spelling_of(spec, function);
}

/* Whether @path is @tail, or ends with it after a slash. */
static bool ends_in(struct str path, struct str tail)
{
	return str_ends(path, tail) &&
	       (path.len == tail.len || path.p[path.len - tail.len - 1] == '/');
}

static bool matches(const struct symspec *spec, const struct frame *frame)
{
	struct str file = str_without_dot(spec->file);
	bool in_file =
		ends_in(frame->file, file) || (frame->file.len && ends_in(file, frame->file));

	/* A dot and no colon make it a file to gprof. Here "f.part.0" is a function too. */
	if (str_eq(spec->file, str_of(spec->text)) && spec->file.len)
		return in_file || is_named(spec, frame->function);
	return (in_file || !spec->file.len) && (!spec->line || spec->line == frame->line) &&
	       is_named(spec, frame->function);
}

void symspec_offer(struct symspec *spec, const struct frame *frame)
{
	if (frame->function.len && matches(spec, frame))
		names_add(&spec->matches, frame->function);
}

const char *symspec_pattern(struct symspec *spec, size_t i)
{
	return spec->matches.keys.n ? literal(&spec->arena, spec->matches.keys.v[i]) : spec->text;
}

const char *symspec_end_pattern(struct symspec *spec, struct str function)
{
	if (!*spec->text)
		return "";
	if (spec->spellings.n && !symspec_needs_lines(spec))
		return spelling_of(spec, function);

	uint32_t id = names_find(&spec->matches, function);

	return id == NO_ID ? NULL : symspec_pattern(spec, id);
}
