/* The execution counts of a whole program by file and line, for gprof's two listings. */
#ifndef PROF_REPORT_ANNOTATE_EXEC_COUNTS_H
#define PROF_REPORT_ANNOTATE_EXEC_COUNTS_H
#include "report/annotate/annotate.h"

/* Where a count comes from. Of the kinds on one line, the last in this list wins. */
enum count_origin {
	FROM_NOTHING, /* code that may have run, though nothing counts it */
	FROM_ENTRY,   /* the first line of a function that ran, but has no count */
	FROM_FLOW,    /* code whose count follows from those of the blocks */
	FROM_CALLS,   /* the first line of a function */
	FROM_BLOCK,
};

struct exec_count {
	count_t count;
	struct str path, file; /* as in struct source; empty if unknown */
	struct str function;
	const struct module_code *module;
	uint64_t address;
	uint64_t copy; /* tells apart the functions and inlined calls that share a line */
	uint32_t line;
	enum count_origin kind;
};

/* Empty when zeroed. */
struct exec_counts {
	VEC(struct exec_count) list; /* by path, line, copy and address */
	struct strings strings;
};

/*
 * Gather the counts of the functions that @options selects. With @unrun, the functions that have
 * no record are included, with a count of 0.
 */
int exec_counts_gather(struct exec_counts *counts, struct annotate_input *input,
		       const struct annotate_options *options, bool unrun, struct error *err);
void exec_counts_free(struct exec_counts *counts);

#endif
