/* The rows of a flat profile, chosen and sorted, for its layouts to print. */
#ifndef PROF_REPORT_FLAT_ROWS_H
#define PROF_REPORT_FLAT_ROWS_H
#include "analysis/propagate.h"
#include "report/flat.h"

/* A node's self time over the labels. */
struct spread {
	amount_t least, sum, greatest;
	struct str slowest;
	size_t labels; /* that have any */
};

struct flat_row {
	amount_t self, total;
	count_t calls; /* the node's, which is far away in memory once the rows are sorted */
	const struct node *node;
	size_t id;
};

struct flat_table {
	const struct profile *profile;
	const struct measure *measure;
	VEC(struct flat_row) rows;
	struct spread *spreads; /* by node, if they were asked for */
};

/* Fetch the names of the rows that come some way after @row. */
ALWAYS_INLINE void flat_prefetch(const struct flat_table *table, const struct flat_row *row)
{
	if (table->rows.v + table->rows.n - row > 16) {
		prefetch(&row[16].node->name);

		prefetch(row[8].node->name.p);
	}
}

/* @graph has @measure propagated. */
void flat_table_init(struct flat_table *table, const struct call_graph *graph,
		     const struct measure *measure, const struct flat_options *options);
void flat_table_free(struct flat_table *table);

#endif
