/* gprof's way of naming functions, turned into the patterns that the reports take. */
#ifndef PROF_GPROF_SYMSPEC_H
#define PROF_GPROF_SYMSPEC_H
#include "base/table.h"
#include "stream/record.h"

/* FUNCTION, FILE, LINE, FILE:FUNCTION or FILE:LINE. A part that is left out matches all. */
struct symspec {
	const char *text;
	struct str file;
	uint64_t line;
	VEC(const char *) spellings; /* of the function: as given, and demangled */
	struct names matches;	     /* the functions of the frames that it has matched */
	struct arena arena;
};

/* The slash in FROM/TO, or NULL. That of C++'s "operator/" is none. */
const char *symspec_arc_slash(const char *text);

void symspec_init(struct symspec *spec, struct str text);
void symspec_free(struct symspec *spec);

static inline bool symspec_needs_lines(const struct symspec *spec)
{
	return spec->file.len || spec->line;
}

/* Note the function of @frame, if it matches. */
void symspec_offer(struct symspec *spec, const struct frame *frame);

/* Its patterns: one for each match, or if there is none, one that says what was asked for. */
static inline size_t symspec_patterns(const struct symspec *spec)
{
	return MAX(spec->matches.keys.n, 1);
}

const char *symspec_pattern(struct symspec *spec, size_t i);

/* As an end of an arc: the widest pattern for @function that is safe. NULL unless it matched. */
const char *symspec_end_pattern(struct symspec *spec, struct str function);

#endif
