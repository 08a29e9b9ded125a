/* A name with nothing but its scope and its own name. */
#include "name/shorten.h"
#include "name/syntax.h"

#define AS STR(" as ")

/* The type of Rust's "<T as Trait>" or "<T>". */
static struct str self_type(const struct bracket *pair)
{
	struct str inside = bracket_inside(pair);
	const struct bracket *inner = pair + 1;

	for (const char *at = inside.p; at < pair->close; at++) {
		if (inner < bracket_after(pair) && inner->open == at) {
			at = inner->close;
			inner = bracket_after(inner);
		} else if (str_starts(str_between(at, pair->close), AS)) {
			return str_between(inside.p, at);
		}
	}
	return inside;
}

/* Append @text without its lists and ABI tags. */
static void put_without_lists(const struct syntax *syntax, struct str text, struct output *out)
{
	const char *at = text.p;

	vec_each(pair, &syntax->brackets.pairs) {
		if (pair->open < at || pair->close >= str_end(text))
			continue;

		struct str before = str_between(at, pair->open), inside = bracket_inside(pair);

		if (pair->is_list || str_starts(inside, STR("abi:"))) {
			before.len -= str_ends(before, STR("::")) ? 2 : 0;
			output_str(out, before);
			at = pair->close + 1;
		} else if (str_ends(before, STR(".")) && str_starts(inside, STR("*"))) {
			/* Go's "(*T)" or "(*T[int])". */
			output_str(out, before);
			output_str(out, str_between(inside.p + 1,
						    pair->inner ? pair[1].open : pair->close));
			at = pair->close + 1;
		}
	}
	output_str(out, str_between(at, str_end(text)));
}

static void put_bare(const struct syntax *syntax, bool by_trait, struct output *out)
{
	struct str path = syntax_path(syntax);
	const struct bracket *first = syntax->brackets.pairs.v;

	if (syntax->brackets.pairs.n && first->open == path.p && *path.p == '<' &&
	    first->close < syntax->parts.own.p) {
		struct str owner = self_type(first);

		if (by_trait && str_end(owner) < first->close)
			owner = str_between(str_end(owner) + AS.len, first->close);
		put_without_lists(syntax, owner, out);
		path = str_between(first->close + 1, str_end(path));
	}
	put_without_lists(syntax, path, out);
}

void syntax_put_bare(const struct syntax *syntax, struct output *out)
{
	put_bare(syntax, false, out);
}

void syntax_put_bare_by_trait(const struct syntax *syntax, struct output *out)
{
	put_bare(syntax, true, out);
}

struct str name_bare(struct str name, struct output *scratch)
{
	struct syntax syntax = syntax_parse(name);

	scratch->buffer.n = 0;
	syntax_put_bare(&syntax, scratch);
	syntax_free(&syntax);
	return output_bytes(scratch);
}
