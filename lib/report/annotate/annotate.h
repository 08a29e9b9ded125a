/*
 * Source and instructions beside their samples and counts.
 *
 * The work goes through these files: subject.c adds up the records by function; body.c lays a
 * function's records over the code that code.c finds; sheet.c turns that into rows, which text.c,
 * html.c or tsv.c prints. marks.c gathers execution counts from the same bodies, and counts.c
 * lists them.
 */
#ifndef PROF_REPORT_ANNOTATE_ANNOTATE_H
#define PROF_REPORT_ANNOTATE_ANNOTATE_H
#include "report/annotate/subject.h"

enum annotate_view {
	VIEW_SOURCE,
	VIEW_INSTRUCTIONS,
	VIEW_INTERLEAVED,
};

enum annotate_format {
	ANNOTATE_TEXT,
	ANNOTATE_TSV,
	ANNOTATE_HTML,
};

#define WHOLE_FUNCTION UINT32_MAX

struct annotate_options {
	const struct name_filter *filter;
	enum annotate_view view;
	enum annotate_format format;
	double min_percent;
	size_t top;	    /* functions, or a listing's top lines; 0 for the default */
	uint32_t context;   /* rows to keep around those that have samples, or WHOLE_FUNCTION */
	uint64_t min_count; /* in gprof's listings, less than this is "never" */
	bool all_lines;	    /* a block's count on all its lines, not just the first */
	bool color;
};

/* The hot functions of the finished @subject, for each unit. */
int annotate_functions(struct subject *subject, const struct annotate_options *options,
		       struct output *out, struct error *err);

/* A line for each function and block, as from gprof -C. */
int annotate_counts(struct subject *subject, const struct annotate_options *options,
		    struct output *out, struct error *err);

/* Whole files with execution counts, as from gprof -A -l. */
int annotate_listing(struct subject *subject, const struct annotate_options *options,
		     struct output *out, struct error *err);

#endif
