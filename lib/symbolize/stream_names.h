/* Functions' names as the stream has them: bounded, with a fact that gives each whole name. */
#ifndef PROF_SYMBOLIZE_STREAM_NAMES_H
#define PROF_SYMBOLIZE_STREAM_NAMES_H
#include "binary/function_names.h"
#include "name/shorten.h"
#include "stream/record.h"

/* The memory of one thread. */
struct bounding_space {
	struct arena arena;
	struct output scratch;
	char apart[CACHE_LINE]; /* from the next thread's */
};

/* Empty when zeroed. */
struct stream_names {
	struct pairs long_names; /* by where they are stored */
	VEC(struct str) bounded;
	size_t sent; /* how many of the long names have had their facts sent */

	struct demangler demangler;
	struct strings mangled;
	VEC(struct str) demangled;
	struct bounding_space spaces[NAMING_WORKERS];
};

struct str stream_names_add(struct stream_names *names, struct str whole);

/* The bounded form of @whole, which must stay where it is for as long as @names lives. */
static inline struct str stream_name(struct stream_names *names, struct str whole)
{
	return whole.len <= NAME_LIMIT ? whole : stream_names_add(names, whole);
}

/*
 * Optional: name the functions of @tab that are @wanted, by number, on all processors. This thread
 * first calls @meanwhile, which must not ask for any name.
 */
void stream_names_prepare(struct stream_names *names, struct symtab *tab, const bool *wanted,
			  void (*meanwhile)(void *), void *context);

/* The demangled and bounded form of a name that a profile came with; or else @name itself. */
struct str stream_name_demangled(struct stream_names *names, struct str name);

/* Give @sink the whole names that it has not had yet. Call it before each record. */
int stream_names_send(struct stream_names *names, struct sink *sink, struct error *err);

void stream_names_free(struct stream_names *names);

#endif
