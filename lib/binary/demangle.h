/* Symbol names as their programmers wrote them. */
#ifndef PROF_BINARY_DEMANGLE_H
#define PROF_BINARY_DEMANGLE_H
#include "binary/instance_cache.h"
#include "binary/watchdog.h"

/* Fortran and Ada names look like C's, so they are only decoded in programs that use them. */
struct naming {
	bool raw; /* decode nothing */
	bool fortran;
	bool ada;
};

/* What one thread needs to demangle. Ready when zeroed; do not move it afterwards. */
struct demangler {
	struct arena arena; /* holds the results */
	struct watchdog watchdog;
	struct instance_cache instances;
	struct output printed;
};

void demangler_free(struct demangler *demangler);

/* Note in @naming what the symbol @raw, defined or not, says of the program's languages. */
void naming_observe(struct naming *naming, const char *raw);

/* @raw demangled and escaped: in the arena of @demangler, or @raw itself. */
struct str demangle(const struct naming *naming, struct str raw, struct demangler *demangler);

/* A hash that is equal for names that demangle alike. For C++ it costs far less than demangling. */
uint64_t demangled_hash(const struct naming *naming, struct str raw, struct demangler *demangler);

/* What tells @raw from others that demangle alike, as "deleting" for a destructor; or empty. */
struct str demangled_variant(struct str raw, struct str other);

#endif
