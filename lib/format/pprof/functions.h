/* The functions of a pprof profile: which of them share a name, and which it wants left out. */
#ifndef PROF_FORMAT_PPROF_FUNCTIONS_H
#define PROF_FORMAT_PPROF_FUNCTIONS_H
#include "base/table.h"

/* The strings are as the file has them. */
struct pprof_function {
	struct str name, file;
	uint64_t start_line; /* 0 if it is not known */
	uint32_t module;     /* of a location that is in it; NO_ID if there is none */
	bool dropped;
};

/*
 * Set `dropped` for each of the @n functions whose name matches the regular expression @drop, and
 * not @keep. Returns false, having set none, if an expression is beyond what can be used safely.
 */
bool pprof_mark_dropped(struct pprof_function *functions, size_t n, struct str drop,
			struct str keep);

/*
 * Rename the functions of one module that share a name and start in different places: "load
 * [a.py]" and "load [b.py]", or "load [a.py:10]" and "load [a.py:50]". New names go in @arena.
 */
void pprof_rename_namesakes(struct pprof_function *functions, size_t n, struct arena *arena);

#endif
