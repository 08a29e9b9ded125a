/* Symspecs: gprof's way of naming functions, by name, by source file or by line. */
#ifndef PROF_GPROF_SYMSPEC_H
#define PROF_GPROF_SYMSPEC_H
#include "name/pattern.h"
#include "stream/record.h"

/* FUNCTION, FILE, LINE, FILE:FUNCTION or FILE:LINE. A part that is left out matches anything. */
struct symspec {
	const char *text;
	struct str file;
	uint64_t line;
	struct patterns function; /* as it was given, and demangled */
	/* By function number, which ones it matches. Null until the profile has been read. */
	bool *matches;
	struct arena arena;
};

void symspec_init(struct symspec *spec, struct str text);
void symspec_free(struct symspec *spec);

static inline bool symspec_needs_lines(const struct symspec *spec)
{
	return spec->file.len || spec->line;
}

/* Whether @spec matches the function called @name, which has code at @frame's file and line. */
bool symspec_matches(struct symspec *spec, struct str name, const struct frame *frame);

/* The slash that divides FROM/TO, or null. The one in C++'s "operator/" does not count. */
const char *symspec_arc_slash(const char *text);

#endif
