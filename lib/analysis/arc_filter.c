#include "analysis/arc_filter.h"

bool arc_filter_add(struct arc_filter *filter, const char *text)
{
	for (const char *slash = text; (slash = strchr(slash, '/')); slash++) {
		const char *caller = arena_copy(&filter->arena, str_between(text, slash)).p;
		struct arc_pattern pattern = { .text = text };

		if (*caller)
			selector_add(&pattern.caller, caller);
		if (slash[1])
			selector_add(&pattern.callee, slash + 1);
		vec_add(&filter->patterns, pattern);
	}
	return strchr(text, '/');
}

static bool end_matches(struct selector *end, const struct frame *frame, struct whole_names *names)
{
	return !end->patterns.list.n || selector_matches(end, frame, names);
}

bool arc_filter_drops(struct arc_filter *filter, const struct frame *caller,
		      const struct frame *callee, struct whole_names *whole_names)
{
	bool drops = false;

	vec_each(pattern, &filter->patterns) {
		if (end_matches(&pattern->caller, caller, whole_names) &&
		    end_matches(&pattern->callee, callee, whole_names))
			drops = pattern->matched = true;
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
	vec_each(pattern, &filter->patterns) {
		selector_free(&pattern->caller);
		selector_free(&pattern->callee);
	}
	vec_free(&filter->patterns);
	arena_free(&filter->arena);
}
