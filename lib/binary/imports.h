/* The shared libraries that an ELF binary needs, and which of them its imports come from. */
#ifndef PROF_BINARY_IMPORTS_H
#define PROF_BINARY_IMPORTS_H
#include "binary/binary.h"

/* Strings live as long as the binary. */
struct imports {
	VEC(struct needed_library {
		const char *soname;
		bool versioned; /* some import is bound to it by a symbol version */
	})
	needed;
	bool has_soname;
	const char *run_path;	  /* DT_RUNPATH or DT_RPATH, or null */
	struct strings versioned; /* the imports that have a symbol version */
	VEC(uint32_t) providers;  /* for each of those, a position in `needed` */
};

/* Fill in `needed`, `has_soname` and `run_path`. What cannot be read is left out. */
void imports_load(struct imports *imports, const struct binary *binary);
/* Fill in the rest. */
void imports_load_versions(struct imports *imports, const struct binary *binary);
void imports_free(struct imports *imports);

/* The position in `needed` of the library that has @raw; NO_ID if no version tells. */
static inline uint32_t imports_provider(const struct imports *imports, struct str raw)
{
	uint32_t id = strings_find(&imports->versioned, raw);

	return id == NO_ID ? NO_ID : imports->providers.v[id];
}

#endif
