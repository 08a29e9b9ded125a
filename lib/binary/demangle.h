/* Symbol names as their programmers wrote them. */
#ifndef PROF_BINARY_DEMANGLE_H
#define PROF_BINARY_DEMANGLE_H
#include "base/mem.h"
#include "binary/watchdog.h"

/* Fortran and Ada names look like C's, so they are only decoded in programs that use them. */
struct naming {
	bool raw; /* decode nothing */
	bool fortran;
	bool ada;
	struct watchdog *watchdog; /* optional: one that is kept is quicker for many names */
};

/* Note in @naming what the symbol @raw, defined or not, says of the program's languages. */
void naming_observe(struct naming *naming, const char *raw);

/* @raw demangled and escaped: in @arena, or @raw itself. */
struct str demangle(const struct naming *naming, struct str raw, struct arena *arena);

/* A hash that is equal for names that demangle alike. For C++ it costs far less than demangling. */
uint64_t demangled_hash(const struct naming *naming, struct str raw, struct arena *arena);

/* What tells @raw from others that demangle alike, as "deleting" for a destructor; or empty. */
struct str demangled_variant(struct str raw, struct str other);

#endif
