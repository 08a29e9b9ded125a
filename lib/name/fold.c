#include "name/fold.h"

#include "name/marks.h"
#include "name/shorten.h"
#include "name/syntax.h"

static bool is_instance(const struct syntax *syntax)
{
	/* The template's arguments may have been in the part of the scope that was cut off. */
	if (syntax->parts.hash.len && str_starts(syntax->signature, STR("...")))
		return true;
	vec_each(pair, &syntax->brackets.pairs) {
		if (pair->is_list && *pair->open != '(' && pair->depth == 1 &&
		    pair->open >= syntax->parts.scope.p && pair->open < syntax->parts.parameters.p)
			return true;
	}
	return false;
}

/* Append @text with "<>" for each list of template arguments. */
static void put_with_empty_arguments(struct str text, struct output *out)
{
	struct brackets brackets = brackets_find(text);
	const char *at = text.p;

	vec_each(pair, &brackets.pairs) {
		if (pair->is_list && *pair->open == '<' && pair->open >= at) {
			output_str(out, str_between(at, pair->open + 1));
			at = pair->close;
		}
	}
	output_str(out, str_between(at, str_end(text)));
	vec_free(&brackets.pairs);
}

struct str name_fold_templates(struct str name, struct output *scratch)
{
	/* Starting from the bounded name makes the result the same for both forms. */
	struct output bounded = {}, outline = {}, folded = {};
	struct syntax syntax = syntax_parse(name_bound(name, &bounded));
	struct str text = str_between(syntax.parts.return_type.p, syntax.parts.marks.p);

	if (is_instance(&syntax)) {
		syntax_put_outline(&syntax, &outline);
		text = output_bytes(&outline);
	}
	put_with_empty_arguments(text, &folded);
	output_str(&folded, syntax.parts.marks);
	scratch->buffer.n = 0;
	marks_remove(output_bytes(&folded), MARK_RUST_HASH, scratch);
	syntax_free(&syntax);
	output_free(&folded);
	output_free(&outline);
	output_free(&bounded);
	return output_bytes(scratch);
}

struct str name_fold_clones(struct str name, struct output *scratch)
{
	scratch->buffer.n = 0;
	marks_remove(name, MARK_CLONE | MARK_OPENMP, scratch);
	return output_bytes(scratch);
}

/* The length of the "[3c1c0ffee]" that starts @rest, if it is that of Rust's "std[3c1c0ffee]::". */
static size_t crate_hash_length(struct str rest)
{
	constexpr size_t FEWEST_DIGITS = 8;
	constexpr size_t MOST_DIGITS = 16;
	size_t end = 1;

	while (end < rest.len && end <= MOST_DIGITS && rest.p[end] &&
	       strchr("0123456789abcdef", rest.p[end]))
		end++;
	return end > FEWEST_DIGITS && str_starts(str_from(rest, end), STR("]::")) ? end + 1 : 0;
}

static void put_without_crate_hashes(struct str name, struct output *out)
{
	for (const char *open; name.len && (open = memchr(name.p, '[', name.len));) {
		size_t before = (size_t)(open - name.p);
		size_t hash = crate_hash_length(str_from(name, before));

		output_str(out, (struct str){ name.p, before + !hash });
		name = str_from(name, before + MAX(hash, 1));
	}
	output_str(out, name);
}

struct str name_identity(struct str name, struct output *scratch)
{
	struct output stable = {}, bounded = {};

	put_without_crate_hashes(name, &stable);
	scratch->buffer.n = 0;
	marks_remove(name_bound(output_bytes(&stable), &bounded), MARK_CLONE | MARK_RUST_HASH,
		     scratch);
	output_free(&bounded);
	output_free(&stable);
	return output_bytes(scratch);
}
