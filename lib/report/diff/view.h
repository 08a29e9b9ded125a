/* What the three layouts of a comparison share: the rows to show, and the text of their cells. */
#ifndef PROF_REPORT_DIFF_VIEW_H
#define PROF_REPORT_DIFF_VIEW_H
#include "report/diff/print.h"
#include "report/figures.h"

/* One table, ready to print. */
struct diff_view {
	const struct diff *diff;
	const struct diff_table *table;
	const struct diff_layout *layout;
	VEC(const struct diff_row *) rows;
	size_t rows_cut; /* how many more there would be without layout->top */
	struct display sum_display, row_display;
	bool has_totals;  /* some callers are known, so that totals are not just self times */
	bool has_modules; /* the rows need a module to tell them apart */
	struct output cell;
};

void diff_view_init(struct diff_view *view, const struct diff *diff, const struct diff_table *table,
		    const struct diff_layout *layout);
void diff_view_free(struct diff_view *view);

/* These return text in view->cell, which the next call overwrites. */

struct str time_cell(struct diff_view *view, const struct display *display, amount_t amount);
/* "+1.50" */
struct str change_cell(struct diff_view *view, const struct display *display,
		       const struct delta *delta);
/* "+12.5%", "new" or "gone" */
struct str ratio_cell(struct diff_view *view, const struct delta *delta);
/* "+300" */
struct str calls_cell(struct diff_view *view, const struct delta *delta);
/* "Means of 5 old and 3 new runs." */
struct str runs_cell(struct diff_view *view);

/* The layouts. */
void diff_print_text(struct diff_view *view, struct output *out);
void diff_print_markdown(struct diff_view *view, struct output *out);
void diff_print_tsv(const struct diff_view *view, struct output *out);

#endif
