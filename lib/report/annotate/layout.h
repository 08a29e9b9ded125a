/* The ways to print annotated functions. */
#ifndef PROF_REPORT_ANNOTATE_LAYOUT_H
#define PROF_REPORT_ANNOTATE_LAYOUT_H
#include "report/annotate/annotation.h"
#include "report/figures.h"

struct shown_function {
	u128 weight; /* what orders the functions: see ranking.ranked_by */
	struct cost cost;
	count_t runs; /* of its most-run block */
	const struct node *node;
	struct str module;
	size_t id;     /* of the node */
	size_t number; /* unique in the report, from 1 */
};

/* The functions that are shown for one unit, in their order. */
struct ranking {
	const struct measure *measure;
	struct display display;
	const char *ranked_by; /* "samples"; or without those "block runs", or else "calls" */
	u128 weight;	       /* of all functions, shown or not */
	VEC(struct shown_function) functions;
};

struct document {
	struct profile *profile;
	struct str program; /* its base name; empty if it is not known */
	const struct annotate_options *options;
	VEC(struct ranking) rankings;
	struct output *out;
};

/* Only `function` is required. */
struct layout_ops {
	void (*begin)(const struct document *doc);
	void (*ranking)(const struct document *doc, const struct ranking *ranking);
	void (*function)(const struct document *doc, const struct ranking *ranking,
			 const struct shown_function *function,
			 const struct annotation *annotation);
	void (*end)(const struct document *doc);
};

extern const struct layout_ops layout_text, layout_tsv, layout_html;

/* What the text and HTML layouts have in common. */

#define HEAT_LEVELS 4

/* The widest entries among an annotation's rows; 0 for a column that is empty. */
struct columns {
	size_t samples, runs, place;
	unsigned decimals;	   /* of the samples */
	const struct row *hottest; /* Null if none has any heat */
};

struct columns columns_of(const struct ranking *ranking, const struct annotation *annotation);
/* From 0 for a row without samples to HEAT_LEVELS for those near the function's hottest. */
unsigned row_heat(const struct ranking *ranking, const struct columns *columns,
		  const struct row *row);
/* How many vertical bars stand before the row's text: one for each inlined call around it. */
uint32_t row_guides(const struct row *row);
/* Its line number or address, written at @text, which has NUMBER_MAX bytes; or empty. */
struct str row_place(const struct row *row, char *text);

/* "file:line" */
void print_line_name(struct output *out, struct str file, uint32_t line);
/* The title of the column of samples. */
const char *count_title(const struct ranking *ranking);
/* "12.50%", with the number in @width columns. */
void print_percent(struct output *out, u128 part, u128 whole, size_t width);
/* "1.25 seconds in 125 samples, 20 calls" */
void print_totals(struct output *out, const struct ranking *ranking,
		  const struct shown_function *function);
/* What the whole ranking holds, and how much of it is shown. */
void print_summary(struct output *out, const struct document *doc, const struct ranking *ranking);

#endif
