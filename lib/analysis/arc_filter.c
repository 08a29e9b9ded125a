#include "analysis/arc_filter.h"

bool arc_filter_add(struct arc_filter *filter, const char *text)
{
	for (const char *slash = text; (slash = strchr(slash, '/')); slash++) {
		const char *caller = arena_copy(&filter->arena, str_between(text, slash)).p;

		vec_add(&filter->patterns,
			(struct arc_pattern){ .text = text,
					      .caller = pattern_parse(caller),
					      .callee = pattern_parse(slash + 1) });
	}
	return strchr(text, '/');
}

static bool end_matches(struct pattern *pattern, const struct pattern_target *target)
{
	return !*pattern->text || pattern_matches(pattern, target);
}

/* Where the answers for @frame start in filter->matches. Each distinct frame is matched once. */
static size_t match_end(struct arc_filter *filter, const struct frame *frame,
			struct whole_names *whole_names)
{
	frame_put_names(frame, &filter->key);

	size_t start =
		strings_add(&filter->ends, output_bytes(&filter->key)) * 2 * filter->patterns.n;

	filter->key.buffer.n = 0;
	if (start < filter->matches.n)
		return start;

	struct pattern_target target = frame_target(frame, whole_names);

	vec_each(pattern, &filter->patterns) {
		vec_add(&filter->matches, end_matches(&pattern->caller, &target));
		vec_add(&filter->matches, end_matches(&pattern->callee, &target));
	}
	return start;
}

bool arc_filter_drops(struct arc_filter *filter, const struct frame *caller,
		      const struct frame *callee, struct whole_names *whole_names)
{
	size_t from = match_end(filter, caller, whole_names);
	size_t to = match_end(filter, callee, whole_names);
	bool drops = false;

	for (size_t i = 0; i < filter->patterns.n; i++) {
		if (filter->matches.v[from + 2 * i] && filter->matches.v[to + 2 * i + 1])
			drops = filter->patterns.v[i].matched = true;
	}
	return drops;
}

void arc_filter_warn_unmatched(const struct arc_filter *filter, const struct error *err)
{
	for (size_t i = 0; i < filter->patterns.n;) {
		const char *text = filter->patterns.v[i].text;
		bool matched = false;

		for (; i < filter->patterns.n && filter->patterns.v[i].text == text; i++)
			matched |= filter->patterns.v[i].matched;
		if (!matched)
			error_warn(err, "--drop-arc '%s' matches nothing", text);
	}
}

void arc_filter_free(struct arc_filter *filter)
{
	vec_free(&filter->patterns);
	strings_free(&filter->ends);
	vec_free(&filter->matches);
	output_free(&filter->key);
	arena_free(&filter->arena);
}
