/*
 * The patterns that choose functions, modules, source files and labels. proftools(7) defines them.
 *
 * Matching is too slow for every frame of every record: keep the answer for each distinct name.
 */
#ifndef PROF_NAME_PATTERN_H
#define PROF_NAME_PATTERN_H
#include "base/mem.h"

enum pattern_kind {
	PATTERN_FUNCTION, /* GLOB */
	PATTERN_MODULE,	  /* module=GLOB */
	PATTERN_FILE,	  /* file=GLOB */
	PATTERN_LABEL,	  /* label:KEY=GLOB */
};

/* It points into the text that it was parsed from, and needs no freeing. */
struct pattern {
	const char *text; /* as the user wrote it */
	const char *glob;
	struct str key; /* of a label */
	enum pattern_kind kind;
	bool matched; /* it has matched something */
};

/* What a pattern is held against: a frame or a label. Whatever is empty matches no pattern. */
struct pattern_target {
	struct str function; /* the whole name, where it is known */
	struct str module, file;
	struct str label_key, label_value;
};

/* Every text is a pattern. */
struct pattern pattern_parse(const char *text);
/* A match is recorded in @pattern. */
bool pattern_matches(struct pattern *pattern, const struct pattern_target *target);

/* The patterns of an option that may be repeated. Empty when zeroed. */
struct patterns {
	VEC(struct pattern) list;
};

void patterns_add(struct patterns *patterns, const char *text);
/* Whether any of them matches. Each one that does is recorded. */
bool patterns_match(struct patterns *patterns, const struct pattern_target *target);
/* The same for the name of a row such as "a.c:12", which a function's pattern matches as a path. */
bool patterns_match_row(struct patterns *patterns, struct str row);
/* Warn "OPTION 'TEXT' matches nothing" of each that has not matched. */
void patterns_warn_unmatched(const struct patterns *patterns, const char *option,
			     const struct error *err);
void patterns_free(struct patterns *patterns);

#endif
