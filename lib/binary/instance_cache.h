/*
 * A cache of the template instances in C++ names, so that libiberty prints each only once.
 *
 * A program's names repeat a few long types, such as std::map<std::string, int>, thousands of
 * times. In a name's parse tree, each such instance is replaced by a short marker. After libiberty
 * has printed what is left, the markers are replaced by their texts.
 */
#ifndef PROF_BINARY_INSTANCE_CACHE_H
#define PROF_BINARY_INSTANCE_CACHE_H
#include "base/output.h"
#include "base/table.h"
#include "binary/node_roles.h"

#define DEMANGLE_OPTIONS (DMGL_PARAMS | DMGL_ANSI)

struct demangle_component;

/* Empty when zeroed. */
struct instance_cache {
	struct node_roles roles;
	struct pairs hashes; /* of the instances' subtrees */
	VEC(struct cached_instance {
		const char *marker;
		struct str text;
	})
	instances;
	struct arena arena;
	struct output printed;
	VEC(struct str) pieces;
	size_t steps_left; /* a short crafted name can stand for an enormous tree */
};

/* Put markers in @tree, which was parsed from @mangled_len bytes. */
void instance_cache_mark(struct instance_cache *cache, struct demangle_component *tree,
			 size_t mangled_len);
/* @printed with its markers expanded, in @arena. Empty if that is over @most bytes. */
struct str instance_cache_expand(struct instance_cache *cache, struct str printed, size_t most,
				 struct arena *arena);
void instance_cache_free(struct instance_cache *cache);

#endif
