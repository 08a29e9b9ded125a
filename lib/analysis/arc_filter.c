#include "analysis/arc_filter.h"

#include "analysis/naming.h"

bool arc_filter_add(struct arc_filter *filter, const char *text)
{
	for (const char *slash = text; (slash = strchr(slash, '/')); slash++)
		vec_add(&filter->patterns,
			(struct arc_pattern){
				arena_copy(&filter->arena, str_between(text, slash)).p,
				slash + 1 });
	return strchr(text, '/');
}

bool arc_filter_drops(const struct arc_filter *filter, struct str caller, struct str callee)
{
	vec_each(pattern, &filter->patterns) {
		if ((!*pattern->caller || name_matches(pattern->caller, caller)) &&
		    (!*pattern->callee || name_matches(pattern->callee, callee)))
			return true;
	}
	return false;
}

void arc_filter_free(struct arc_filter *filter)
{
	vec_free(&filter->patterns);
	arena_free(&filter->arena);
}
