/* The execution counts of a whole program by file and line, for gprof's two listings. */
#ifndef PROF_REPORT_ANNOTATE_MARKS_H
#define PROF_REPORT_ANNOTATE_MARKS_H
#include "report/annotate/annotate.h"

/* In rising order of what they say about their line. */
enum mark_kind {
	MARK_ENTERED, /* the first line of a function that ran, nobody knows how often */
	MARK_CARRIED, /* code of a block that starts on another line */
	MARK_CALLS,   /* the first line of a function */
	MARK_BLOCK,
};

struct mark {
	count_t count;
	struct str path, file; /* as in struct source; empty if unknown */
	struct str function;
	const struct image *image;
	uint64_t address;
	uint64_t copy; /* tells apart the functions and inlined calls that share a line */
	uint32_t line;
	enum mark_kind kind;
};

/* Empty when zeroed. */
struct marks {
	VEC(struct mark) list; /* by path, line, copy and address */
	struct names strings;
};

/* Gather the marks of the functions that @filter admits. With @unrun, also those with no record. */
int marks_gather(struct marks *marks, struct subject *subject, const struct name_filter *filter,
		 bool unrun, struct error *err);
void marks_free(struct marks *marks);

#endif
