/* The pairs of brackets in a name. The "<" of "operator<" or of a comparison is no bracket. */
#ifndef PROF_NAME_BRACKETS_H
#define PROF_NAME_BRACKETS_H
#include "base/mem.h"

struct bracket {
	const char *open, *close;
	uint32_t inner; /* how many pairs it holds; they follow it in the array */
	uint32_t depth; /* how many lists hold it, counting itself if it is one */
	/*
	 * It holds template arguments or parameters. Other pairs are part of a name, as in
	 * "(anonymous namespace)", "{lambda#1}" and Rust's "<T as Trait>".
	 */
	bool is_list;
};

/* In the order of their opening brackets. */
struct brackets {
	VEC(struct bracket) pairs;
};

/* The result points into @text. Release it with vec_free(). */
struct brackets brackets_find(struct str text);

/* The first pair that opens after @pair has closed. It may be the end of the array. */
static inline const struct bracket *bracket_after(const struct bracket *pair)
{
	return pair + 1 + pair->inner;
}

static inline struct str bracket_inside(const struct bracket *pair)
{
	return str_between(pair->open + 1, pair->close);
}

#endif
