/* One table of bars. If it fits 80 columns, it has the layout of MINIX's sprofalyze. */
#ifndef PROF_REPORT_HISTO_BARS_H
#define PROF_REPORT_HISTO_BARS_H
#include "report/figures.h"

struct bar {
	amount_t amount;
	count_t samples;
	struct str place; /* a module or an address; the column is left out if no bar has one */
	struct str name;
	bool is_function; /* and not a path or a label, which are shortened differently */
	bool and_others;  /* the name is that of one function among several */
};

/* What the tables of one measure have in common. */
struct bar_style {
	struct output *out;
	size_t columns;
	bool full_names;	/* a name that does not fit is repeated whole after its line */
	struct display display; /* its name is what the figures count */
	bool in_samples;	/* all are worth the same, so their number is shown */
	size_t figure_width;
};

struct bar_table {
	VEC(struct bar) bars;
	struct bar sum; /* the last line */
	amount_t full;	/* what a bar of full length stands for */
	struct str title, remark;
};

static inline void bar_add(struct bar *sum, const struct bar *more)
{
	sum->amount += more->amount;
	sum->samples += more->samples;
}

struct bar_style bar_style_of(const struct measure *measure, size_t columns, struct output *out);

void bars_print_figure(const struct bar_style *style, const struct bar *bar, size_t width);
/* @title at the left and @remark at the right, between rules. */
void bars_print_heading(const struct bar_style *style, struct str title, struct str remark);
void bars_print(const struct bar_style *style, const struct bar_table *table);

#endif
