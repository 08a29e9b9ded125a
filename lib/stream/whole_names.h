/* The whole names behind bounded ones, as a stream's "#name" lines give them. Empty when zeroed. */
#ifndef PROF_STREAM_WHOLE_NAMES_H
#define PROF_STREAM_WHOLE_NAMES_H
#include "stream/facts.h"

struct whole_names {
	struct strings hashes;
	VEC(struct str) texts; /* by hash */
	struct str missing;    /* the first name that was asked for in vain */
};

/* Take in @fact, if it is a whole name. */
void whole_names_add(struct whole_names *names, const struct fact *fact);
/* Likewise for each of @facts. */
void whole_names_add_all(struct whole_names *names, const struct facts *facts);

/*
 * The whole name for @name, with its marks; it lasts as long as @names. If @name is not bounded, or
 * its "#name" line has not come, the result is @name itself. Ask once for each distinct name, and
 * if possible after the last fact, as sort can put the lines anywhere.
 */
struct str whole_names_find(struct whole_names *names, struct str name);

/* Say so, if whole_names_find() has lacked a name. */
void whole_names_warn_missing(const struct whole_names *names, const struct error *err);
void whole_names_free(struct whole_names *names);

#endif
