/* A flame graph as one SVG file. It is complete without its script, which adds zoom and search. */
#ifndef PROF_REPORT_FLAME_SVG_H
#define PROF_REPORT_FLAME_SVG_H
#include "report/flame/layout.h"

struct flame_options {
	const char *title; /* Null for one that names the program */
	struct flame_layout_options layout;
	bool icicle;	 /* the root is at the top */
	bool shares;	 /* a comparison is of shares, not of times */
	bool full_names; /* tooltips have whole names even where no script runs */
};

void flame_svg(const struct flame_tree *tree, const struct flame_options *options,
	       struct output *out);

#endif
