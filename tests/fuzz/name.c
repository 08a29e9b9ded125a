/* The input is a function's name and then, after a newline, a pattern. */
#include "base/escape.h"
#include "fuzz.h"
#include "name/fold.h"
#include "name/parts.h"
#include "name/pattern.h"
#include "name/shorten.h"

static void check_parts(struct str name)
{
	struct name_parts parts = name_parse(name);
	const struct str pieces[] = { parts.return_type, parts.scope,	   parts.own,
				      parts.arguments,	 parts.parameters, parts.qualifiers,
				      parts.hash,	 parts.marks };
	struct str rest = name;

	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++) {
		require(str_starts(rest, pieces[i]), "the parts follow each other", name.p);
		rest = str_from(rest, pieces[i].len);
	}
	require(!rest.len, "the parts are the whole name", name.p);
}

static void check_forms(struct trial *trial, struct str name)
{
	struct output first = {}, second = {}, third = {};
	struct str bounded = name_bound(name, &first), marks = name_marks(name);
	size_t width = roll(trial, 100);
	struct str fitted = name_fit(name, width, &second);

	require(fitted.len <= width || fitted.p == name.p, "a fitted name fits", name.p);
	require(bounded.p == name.p || name_is_bounded(bounded), "a name is bounded", name.p);
	require(str_eq(name_marks(bounded), marks), "the marks follow unchanged", name.p);
	require(str_eq(name_bound(bounded, &second), bounded), "once is enough", name.p);
	require(str_eq(name_fold_templates(name, &second), name_fold_templates(bounded, &third)),
		"both forms fold alike", name.p);
	require(name_identity(name, &second).len || !name.len, "a name has an identity", name.p);
	require(name_fold_clones(name, &second).len <= name.len, "clones only lose", name.p);
	require(name_bare(name, &second).len <= name.len, "a bare name is shorter", name.p);
	output_free(&first);
	output_free(&second);
	output_free(&third);
}

void fuzz_name(struct trial *trial)
{
	struct arena arena = {};
	struct str rest = trial->bytes;
	struct str name = arena_copy(&arena, escape(&arena, str_cut(&rest, '\n')));
	struct pattern_target target = { name, name, name, STR("key"), name };
	struct pattern given = pattern_parse(arena_copy(&arena, rest).p);
	struct pattern itself = pattern_parse(name.p);

	check_parts(name);
	check_forms(trial, name);
	pattern_matches(&given, &target);
	require(!name.len || itself.kind != PATTERN_FUNCTION || pattern_matches(&itself, &target),
		"a name matches itself", name.p);
	arena_free(&arena);
}
