#include "analysis/naming.h"

#include <fnmatch.h>

static struct str address_name(const struct frame *frame, struct output *scratch)
{
	output_str(scratch, frame_anchor(frame));
	if (frame->address_kind == ADDRESS_OFFSET)
		output_char(scratch, '+');
	output_hex(scratch, frame->address);
	return output_bytes(scratch);
}

struct str group_name(const struct frame *frame, enum grouping by, struct output *scratch)
{
	scratch->buffer.n = 0;
	if (str_eq(frame->function, TRUNCATED_FUNCTION))
		return frame->function;
	if (by == BY_MODULE)
		return frame->module.len ? frame->module : STR("-");
	if (by == BY_FILE)
		return frame->file.len ? frame->file : UNKNOWN_FUNCTION;
	if (by == BY_LINE && frame->file.len && frame->line) {
		output_str(scratch, frame->file);
		output_char(scratch, ':');
		output_decimal(scratch, frame->line);
		return output_bytes(scratch);
	}
	if (frame->address_kind != ADDRESS_NONE && (by == BY_ADDRESS || !frame->function.len))
		return address_name(frame, scratch);
	return frame->function.len ? frame->function : UNKNOWN_FUNCTION;
}

static bool is_name_byte(char c)
{
	return c == '_' || (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z');
}

/* How many bytes at @rest are "operator" and a symbol that holds an angle bracket. */
static size_t angled_operator(struct str rest)
{
	static const char *const symbols[] = { "<=>", "<<=", ">>=", "->*", "<<", ">>",
					       "<=",  ">=",  "->",  "<",   ">" };

	if (!str_starts(rest, STR("operator")))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		if (str_starts(str_from(rest, 8), str_of(symbols[i])))
			return 8 + strlen(symbols[i]);
	}
	return 0;
}

void fold_templates(struct str name, struct output *out)
{
	size_t depth = 0, start = out->buffer.n;

	for (size_t i = 0, step; i < name.len; i += step) {
		char c = name.p[i], before = (char)(i ? name.p[i - 1] : ' ');
		size_t operator_len = is_name_byte(before) ? 0 : angled_operator(str_from(name, i));

		step = MAX(operator_len, 1);
		/* Rust's "<T as Trait>::f" opens with a bracket that holds no arguments. */
		if (!operator_len && c == '<' && i) {
			output_str(out, depth++ ? STR("") : STR("<"));
			continue;
		}
		depth -= !operator_len && c == '>' && before != '-' && depth;
		if (!depth)
			output_str(out, (struct str){ name.p + i, step });
	}
	if (depth) {
		out->buffer.n = start;
		output_str(out, name);
	}
}

/* How many bytes at @rest are one clone suffix. A bare number is one only after another. */
static size_t clone_suffix(struct str rest, bool after_suffix)
{
	static const char *const words[] = { "isra",	    "constprop", "part",  "cold",
					     "clone",	    "lto_priv",	 "llvm",  "localalias",
					     "specialized", "__uniq",	 "__part" };
	const char *close =
		str_starts(rest, STR(" [clone ")) ? memchr(rest.p, ']', rest.len) : NULL;
	struct str word = { rest.p + 1, 0 };
	uint64_t ignored;

	/* OpenMP's regions are code of their own, not copies. */
	if (close)
		return str_starts(rest, STR(" [clone ._omp")) ? 0 : (size_t)(close + 1 - rest.p);
	if (rest.p[0] != '.')
		return 0;
	while (word.len + 1 < rest.len && is_name_byte(word.p[word.len]))
		word.len++;
	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		if (str_eq(word, str_of(words[i])))
			return word.len + 1;
	}
	return after_suffix && parse_decimal((struct str){ word.p, MIN(word.len, 8) }, &ignored)
		       ? word.len + 1
		       : 0;
}

void strip_clones(struct str name, struct output *out)
{
	for (size_t i = 0, suffix = 0; i < name.len; i += MAX(suffix, 1)) {
		suffix = i ? clone_suffix(str_from(name, i), suffix) : 0;
		if (!suffix)
			output_char(out, name.p[i]);
	}
}

static bool matches_exactly(const char *pattern, struct str name)
{
	if (str_eq(str_of(pattern), name))
		return true;
	if (!strpbrk(pattern, "*?["))
		return false;

	char *text = mem_printf("%.*s", STR_FMT(name));
	bool match = !fnmatch(pattern, text, 0);

	free(text);
	return match;
}

struct str name_before_parentheses(struct str name, size_t end)
{
	for (size_t at = end, depth = 0; at-- && name.p[end - 1] == ')';) {
		depth += name.p[at] == ')';
		if (name.p[at] == '(' && !--depth)
			return (struct str){ name.p, at };
	}
	return STR("");
}

/* @name without bracketed marks and, if it has them, its parameters and what follows them. */
static struct str without_parameters(struct str name)
{
	const char *mark = name.len ? memmem(name.p, name.len, " [", 2) : NULL;
	const char *close;

	if (mark)
		name = str_between(name.p, mark);
	close = name.len ? memrchr(name.p, ')', name.len) : NULL;
	if (!close || memchr(close, ':', (size_t)(name.p + name.len - close)) ||
	    close[close + 1 < name.p + name.len] == '.')
		return name;

	struct str head = name_before_parentheses(name, (size_t)(close - name.p) + 1);

	return head.len ? head : name;
}

/* The return type ends at the last space outside brackets, but an operator's name may hold one. */
struct str name_without_return_type(struct str name)
{
	size_t start = 0, depth = 0;

	for (size_t at = 0;
	     at < name.len && (depth || !str_starts(str_from(name, at), STR("operator"))); at++) {
		char c = name.p[at];

		depth += c == '<' || c == '(' || c == '{' || c == '[';
		depth -= depth && (c == '>' || c == ')' || c == '}' || c == ']');
		if (c == ' ' && !depth && !str_starts(str_from(name, at), STR(" const::")))
			start = at + 1;
	}
	return str_from(name, start);
}

/* Without the template arguments that end it, if any do. */
static struct str without_arguments(struct str name)
{
	for (size_t at = name.len, depth = 0; str_ends(name, STR(">")) && --at > 0;) {
		depth += name.p[at] == '>';
		if (name.p[at] == '<' && !--depth)
			return (struct str){ name.p, at };
	}
	return name;
}

bool name_matches(const char *pattern, struct str name)
{
	static struct str (*const shorten[])(
		struct str) = { without_parameters, name_without_return_type, without_arguments };

	for (size_t i = 0; !matches_exactly(pattern, name);) {
		size_t before = name.len;

		while (name.len == before && i < ARRAY_SIZE(shorten))
			name = shorten[i++](name);
		if (name.len == before)
			return false;
	}
	return true;
}

static bool matches_either(const char *pattern, struct str name, struct str function)
{
	return name_matches(pattern, name) || (function.len && name_matches(pattern, function));
}

bool name_filter_admits_either(const struct name_filter *filter, struct str name,
			       struct str function)
{
	vec_each(pattern, &filter->exclude) {
		if (matches_either(*pattern, name, function))
			return false;
	}
	vec_each(pattern, &filter->only) {
		if (matches_either(*pattern, name, function))
			return true;
	}
	return !filter->only.n;
}

bool name_filter_admits(const struct name_filter *filter, struct str name)
{
	return name_filter_admits_either(filter, name, STR(""));
}

void name_filter_free(struct name_filter *filter)
{
	vec_free(&filter->only);
	vec_free(&filter->exclude);
}
