/* What a frame is called in a report, and choosing rows by those names. */
#ifndef PROF_ANALYSIS_NAMING_H
#define PROF_ANALYSIS_NAMING_H
#include "base/output.h"
#include "sink/coarsen.h"

/* Whether the groups are places inside functions. Those get no time from their callees. */
static inline bool is_by_place(enum grouping by)
{
	return by == BY_LINE || by == BY_ADDRESS;
}

#define GROUPING_CHOICES "function|line|file|module|address"

/*
 * The name of @frame's group within its module: part of the frame, or text in @scratch. A frame
 * with no line goes by its function, and one with no function by its address.
 */
struct str group_name(const struct frame *frame, enum grouping by, struct output *scratch);

/* These two append to @out. */

/* @name with each list of template arguments emptied: "std::vector<>::push_back(int)". */
void fold_templates(struct str name, struct output *out);
/* @name without what compilers add to clones, such as ".isra.0" and " [clone .part.1]". */
void strip_clones(struct str name, struct output *out);

/* What precedes the parentheses that end the first @end bytes of @name. Empty if none do. */
struct str name_before_parentheses(struct str name, size_t end);
/* @name, which has no parameters, without the type that a template's name starts with. */
struct str name_without_return_type(struct str name);

/* Shell patterns. Empty when zeroed. */
struct name_filter {
	VEC(const char *) only, exclude;
};

/* Accepts NULL. */
static inline bool name_filter_is_set(const struct name_filter *filter)
{
	return filter && (filter->only.n || filter->exclude.n);
}

/* Whether @pattern is or matches @name, as it is or as it loses, in turn, its parameters and marks,
 * its return type and its last template arguments. */
bool name_matches(const char *pattern, struct str name);
bool name_filter_admits(const struct name_filter *filter, struct str name);
/* The same for a line or an address, which also answers to its @function unless that is empty. */
bool name_filter_admits_either(const struct name_filter *filter, struct str name,
			       struct str function);
void name_filter_free(struct name_filter *filter);

#endif
