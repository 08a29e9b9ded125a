#include "name/pattern.h"

#include <fnmatch.h>

#include "name/marks.h"
#include "name/shorten.h"
#include "name/syntax.h"

enum {
	/* A pattern may start with the whole scope, or with this many of its last components. */
	MOST_COMPONENTS = 8,
};

/* One pattern, while it is held against the forms of one name. */
struct matcher {
	struct str literal;
	struct output glob; /* ends with a NUL; empty if the pattern has no wildcards */
	struct output form;
};

struct pattern pattern_parse(const char *text)
{
	struct pattern pattern = { .text = text, .glob = text };
	const char *equals = strchr(text, '=');
	struct str selector = equals ? str_between(text, equals) : STR("");

	if (str_eq(selector, STR("module"))) {
		pattern.kind = PATTERN_MODULE;
	} else if (str_eq(selector, STR("file"))) {
		pattern.kind = PATTERN_FILE;
	} else if (str_starts(selector, STR("label:")) && !str_starts(selector, STR("label::"))) {
		pattern.kind = PATTERN_LABEL;
		pattern.key = str_from(selector, strlen("label:"));
	}
	if (pattern.kind != PATTERN_FUNCTION)
		pattern.glob = equals + 1;
	return pattern;
}

/* "[unknown]" is a name, though a shell would take it for a choice of one letter. */
static bool is_bracketed_name(struct str text)
{
	return text.len > strlen("[abc]") && text.p[0] == '[' && !memchr(text.p, '-', text.len) &&
	       memchr(text.p, ']', text.len) == str_end(text) - 1;
}

/*
 * What a report writes for the part of a name that it leaves out, "..." or "<>", is a wildcard. In
 * such a name a "[" stands for itself, as in "f(...) [clone .cold]".
 */
static void put_function_glob(struct str text, struct output *glob)
{
	bool is_copied = memmem(text.p, text.len, "...", 3) || memmem(text.p, text.len, "<>", 2);

	while (text.len) {
		bool is_gap = str_starts(text, STR("..."));

		if (is_copied && text.p[0] == '[')
			output_char(glob, '\\');
		output_char(glob, (char)(is_gap ? '*' : text.p[0]));
		if (str_starts(text, STR("<>")))
			output_char(glob, '*');
		text = str_from(text, is_gap ? strlen("...") : 1);
	}
}

/* A report numbers the rows whose shortened names are equal, as in "f #2". Drop that number. */
static struct str without_row_number(const char *text)
{
	const char *sign = strrchr(text, '#');
	bool is_number = sign && sign > text && sign[-1] == ' ' && sign[1] &&
			 !sign[1 + strspn(sign + 1, "0123456789")];

	return is_number ? str_between(text, sign - 1) : str_of(text);
}

/* @function is the name that the pattern will be held against, if any. */
static struct matcher matcher_for(const struct pattern *pattern, struct str function)
{
	struct matcher matcher = { .literal = str_of(pattern->glob) };

	if (pattern->kind == PATTERN_FUNCTION && function.len &&
	    !memmem(function.p, function.len, " #", 2))
		matcher.literal = without_row_number(pattern->glob);
	if (pattern->kind == PATTERN_FUNCTION)
		put_function_glob(matcher.literal, &matcher.glob);
	else
		output_str(&matcher.glob, matcher.literal);
	output_char(&matcher.glob, '\0');
	if (!strpbrk(matcher.glob.buffer.v, "*?[\\") || is_bracketed_name(matcher.literal))
		matcher.glob.buffer.n = 0;
	return matcher;
}

/* Whether the three pieces, joined, are the pattern's text or match it. */
static bool form_matches(struct matcher *matcher, struct str a, struct str b, struct str c)
{
	if (!matcher->glob.buffer.n && a.len + b.len + c.len != matcher->literal.len)
		return false;
	matcher->form.buffer.n = 0;
	output_str(&matcher->form, a);
	output_str(&matcher->form, b);
	output_str(&matcher->form, c);
	if (str_eq(output_bytes(&matcher->form), matcher->literal))
		return true;
	output_char(&matcher->form, '\0');
	return matcher->glob.buffer.n &&
	       !fnmatch(matcher->glob.buffer.v, matcher->form.buffer.v, 0);
}

/* Try @path alone, with the parameters and with the qualifiers too, each with and without marks. */
static bool endings_match(struct matcher *matcher, struct str path, const struct syntax *name)
{
	struct str parameters = name->parts.parameters, marks = name->parts.marks;
	struct str endings[] = { STR(""), parameters,
				 str_between(parameters.p, str_end(name->signature)) };

	for (size_t i = 0; i < ARRAY_SIZE(endings); i++) {
		if (i && endings[i].len == endings[i - 1].len)
			continue;
		if (form_matches(matcher, path, endings[i], STR("")) ||
		    (marks.len && form_matches(matcher, path, endings[i], marks)))
			return true;
	}
	return false;
}

/* Try the text from each component of @path to @end, followed by the endings of @name. */
static bool scopes_match(struct matcher *matcher, const struct syntax *path, const char *end,
			 const struct syntax *name)
{
	size_t n = path->components.n;

	for (size_t i = 0; i < n; i++) {
		if ((!i || n - i <= MOST_COMPONENTS + 1) &&
		    endings_match(matcher, str_between(path->components.v[i], end), name))
			return true;
	}
	return false;
}

/* The longest word that any name which matches @text must hold. */
static struct str required_word(struct str text)
{
	struct str longest = STR(""), word = { text.p, 0 };

	for (size_t i = 0; i < text.len && text.p[i] != '['; i++) {
		word = is_word_byte(text.p[i]) ? (struct str){ word.p, word.len + 1 }
					       : (struct str){ text.p + i + 1, 0 };
		if (word.len > longest.len)
			longest = word;
	}
	return longest;
}

/* A bounded name that was copied from a report stands for the one function with its hash. */
static bool hash_matches(struct matcher *matcher, struct str name)
{
	struct name_parts wanted = name_parse(matcher->literal),
			  own = name_parse(name_bound(name, &matcher->form));

	return str_eq(wanted.hash, own.hash) &&
	       (!wanted.marks.len || str_eq(wanted.marks, own.marks));
}

/* Try the form without lists that @put_bare makes of @whole. */
static bool bare_matches(struct matcher *matcher, const struct syntax *whole,
			 void (*put_bare)(const struct syntax *, struct output *))
{
	struct output text = {};

	put_bare(whole, &text);

	struct syntax bare = syntax_parse(output_bytes(&text));
	bool matches = scopes_match(matcher, &bare, str_end(bare.signature), whole);

	syntax_free(&bare);
	output_free(&text);
	return matches;
}

/* Try the own name with its template arguments. Rust's "f::<T>" may be written "f<T>". */
static bool instance_matches(struct matcher *matcher, const struct syntax *whole)
{
	struct str arguments = whole->parts.arguments;

	if (arguments.len && scopes_match(matcher, whole, str_end(arguments), whole))
		return true;
	if (!str_starts(arguments, STR("::")))
		return false;

	struct syntax without_colons = *whole;

	without_colons.parts.parameters = str_from(arguments, strlen("::"));
	return scopes_match(matcher, whole, arguments.p, &without_colons);
}

static bool any_form_matches(struct matcher *matcher, struct str name)
{
	struct syntax whole = syntax_parse(name);
	bool matches = bare_matches(matcher, &whole, syntax_put_bare) ||
		       scopes_match(matcher, &whole, whole.parts.arguments.p, &whole) ||
		       instance_matches(matcher, &whole);

	/* No wildcard matches a trait, or "core::*" would take the user's own "Display::fmt". */
	if (!matches && !matcher->glob.buffer.n && str_starts(name, STR("<")))
		matches = bare_matches(matcher, &whole, syntax_put_bare_by_trait);
	syntax_free(&whole);
	return matches;
}

static bool function_matches(struct matcher *matcher, struct str name)
{
	struct str word = required_word(matcher->literal);

	if (name_is_bounded(matcher->literal))
		return hash_matches(matcher, name);
	if (!memmem(name.p, name.len, word.p, word.len))
		return false;
	/* A whole name may be given with its return type, but then it has no wildcards. */
	if (str_eq(matcher->literal, name) || str_eq(matcher->literal, name_without_marks(name)) ||
	    any_form_matches(matcher, name))
		return true;
	if (!memchr(matcher->literal.p, '<', matcher->literal.len) && !str_starts(name, STR("<")))
		return false;

	/* A narrow report leaves out the paths inside angle brackets. */
	struct output shorter = {};

	output_str(&shorter, name);
	drop_inner_paths(&shorter);

	bool matches = any_form_matches(matcher, output_bytes(&shorter));

	output_free(&shorter);
	return matches;
}

static bool text_matches(struct matcher *matcher, struct str text)
{
	return text.len && form_matches(matcher, text, STR(""), STR(""));
}

/* A path matches as a whole, and without any number of its leading directories. */
static bool path_matches(struct matcher *matcher, struct str path)
{
	for (size_t start = path.len, tried = 0; start && tried < MOST_COMPONENTS; start--) {
		if (path.p[start - 1] != '/')
			continue;
		if (text_matches(matcher, str_from(path, start)))
			return true;
		tried++;
	}
	return text_matches(matcher, path);
}

bool pattern_matches(struct pattern *pattern, const struct pattern_target *target)
{
	struct matcher matcher = matcher_for(pattern, target->function);
	bool matches = false;

	switch (pattern->kind) {
	case PATTERN_FUNCTION:
		matches = target->function.len && function_matches(&matcher, target->function);
		break;
	case PATTERN_MODULE:
		matches = path_matches(&matcher, target->module);
		break;
	case PATTERN_FILE:
		matches = path_matches(&matcher, target->file);
		break;
	case PATTERN_LABEL:
		matches = str_eq(pattern->key, target->label_key) &&
			  text_matches(&matcher, target->label_value);
		break;
	}
	output_free(&matcher.glob);
	output_free(&matcher.form);
	pattern->matched |= matches;
	return matches;
}

void patterns_add(struct patterns *patterns, const char *text)
{
	vec_add(&patterns->list, pattern_parse(text));
}

bool patterns_match(struct patterns *patterns, const struct pattern_target *target)
{
	bool any = false;

	vec_each(pattern, &patterns->list) {
		if (!any || !pattern->matched)
			any |= pattern_matches(pattern, target);
	}
	return any;
}

bool patterns_match_row(struct patterns *patterns, struct str row)
{
	bool any = false;

	vec_each(pattern, &patterns->list) {
		struct pattern as_path = { .glob = pattern->glob, .kind = PATTERN_FILE };

		if (pattern->kind == PATTERN_FUNCTION &&
		    pattern_matches(&as_path, &(struct pattern_target){ .file = row }))
			any = pattern->matched = true;
	}
	return any;
}

void patterns_warn_unmatched(const struct patterns *patterns, const char *option,
			     const struct error *err)
{
	vec_each(pattern, &patterns->list) {
		if (!pattern->matched)
			error_warn(err, "%s '%s' matches nothing", option, pattern->text);
	}
}

void patterns_free(struct patterns *patterns)
{
	vec_free(&patterns->list);
}
