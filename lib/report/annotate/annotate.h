/*
 * Source and instructions beside their samples and counts.
 *
 * A report is made in these steps:
 *
 *	intake.c, records.c	keep the records by function
 *	binaries.c, source.c	open the binaries and the source files
 *	body.c, ranges.c	lay one function's records over its code
 *	flow.c			infer how often each instruction ran
 *	annotation.c		turn that into rows, by the steps in rows.h
 *	text.c, html.c, tsv.c	print the rows
 *
 * For gprof's two listings, exec_counts.c gathers counts from the bodies and listing.c prints them.
 */
#ifndef PROF_REPORT_ANNOTATE_ANNOTATE_H
#define PROF_REPORT_ANNOTATE_ANNOTATE_H
#include "analysis/selection.h"
#include "report/annotate/binaries.h"
#include "report/annotate/records.h"

/* What is annotated. Inlined calls get no nodes of their own in the profile. */
struct annotate_input {
	struct profile profile;
	struct function_records records;
	struct binaries binaries;
	struct strings caller_modules; /* only to name the program on a web page */
};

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

/* In the order of the choices of --sort. */
enum annotate_order {
	HOTTEST_FIRST,
	MOST_CALLED_FIRST,
	IN_ORDER_OF_NAME,
};

#define WHOLE_FUNCTION UINT32_MAX

struct annotate_options {
	struct selection *selection;
	const struct strings *functions; /* if set, gprof's listings have only these whole names */
	enum annotate_view view;
	enum annotate_format format;
	enum annotate_order order;
	double min_percent;
	size_t top;	    /* functions, or a listing's top lines; 0 for the default */
	uint32_t context;   /* rows to keep around those that have samples, or WHOLE_FUNCTION */
	uint64_t min_count; /* in gprof's listings, less than this is "never" */
	bool all_lines;	    /* a block's count on all its lines, not just the first */
	bool color;
	bool full_names;
	size_t columns; /* of text; 0 for no limit */
};

/* Print the hot functions of @input, for each unit. */
int annotate_functions(struct annotate_input *input, const struct annotate_options *options,
		       struct output *out, struct error *err);

/* Print a line for each function and block, as from gprof -C. */
int annotate_counts(struct annotate_input *input, const struct annotate_options *options,
		    struct output *out, struct error *err);

/* Print whole files with execution counts, as from gprof -A -l. */
int annotate_listing(struct annotate_input *input, const struct annotate_options *options,
		     struct output *out, struct error *err);

#endif
