/* A function's body as the rows that every layout prints. Each sample is in exactly one row. */
#ifndef PROF_REPORT_ANNOTATE_ANNOTATION_H
#define PROF_REPORT_ANNOTATE_ANNOTATION_H
#include "report/annotate/annotate.h"
#include "report/annotate/body.h"

enum row_kind {
	ROW_LINE,	  /* of source, with the metrics of its code */
	ROW_INSTRUCTION,  /* or an address whose instruction is not known */
	ROW_OTHER,	  /* samples that have no better place */
	ROW_LINE_HEADING, /* the source line of the instructions below */
	ROW_FILE,	  /* the file of the lines below */
	ROW_INLINED,	  /* heads the lines of an inlined call */
	ROW_GAP,	  /* rows were left out */
	ROW_NOTE,
};

struct row {
	struct metrics metrics;
	amount_t subtotal; /* of a heading: all the samples of its inlined call, or of its line */
	enum row_kind kind;
	uint32_t depth;	    /* of inlining */
	uint32_t line;	    /* 0 if it has none */
	struct str file;    /* escaped */
	struct str inlined; /* the innermost inlined function, or empty */
	struct str text;    /* safe to print on a terminal */
	const struct body_range *range;
	uint32_t scope;	 /* of a source row: its number in body.scopes */
	uint32_t indent; /* of an inlined row: the indentation of the outermost call */
	bool no_code;
};

/* One function, ready to print. Its strings live as long as it does. */
struct annotation {
	struct body body;
	VEC(struct row) rows;
	struct str file; /* where the function is defined, if that is known */
	uint32_t line;

	struct annotate_input *input;
	const struct annotate_options *options;
	bool by_runs; /* there are no samples, so what ran is hot */
	struct arena arena;
};

/* Free @annotation in any case. */
int annotation_init(struct annotation *annotation, struct annotate_input *input, size_t node,
		    const struct measure *measure, const struct annotate_options *options,
		    struct error *err);
void annotation_free(struct annotation *annotation);

#endif
