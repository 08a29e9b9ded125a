/* The rows of a flat profile, chosen and sorted, for its layouts to print. */
#ifndef PROF_REPORT_FLAT_ROWS_H
#define PROF_REPORT_FLAT_ROWS_H
#include "analysis/spread.h"
#include "report/flat.h"

struct flat_row {
	amount_t self, total;
	const struct node *node;
	size_t id;
};

struct flat_table {
	const struct profile *profile;
	const struct call_graph *graph;
	const struct measure *measure;
	VEC(struct keyed) rows; /* their items are nodes */
	struct spread *spreads; /* by node, if the profile is broken down by label */
	/* The greatest among the rows. */
	count_t most_calls, most_runs;
	double most_per_call; /* total time for one call, as an amount */
};

ALWAYS_INLINE struct flat_row flat_node_row(const struct flat_table *table, size_t id)
{
	return (struct flat_row){ measure_cost(table->measure, id).self,
				  call_graph_total(table->graph, table->measure, id),
				  &table->profile->nodes.v[id], id };
}

/* The row at @position. Sorted rows lie all over memory, so this prefetches later ones. */
ALWAYS_INLINE struct flat_row flat_row(const struct flat_table *table, size_t position)
{
	constexpr size_t AHEAD = 8;
	const struct profile *profile = table->profile;
	const struct keyed *row = &table->rows.v[position];

	if (table->rows.n - position > 2 * AHEAD) {
		size_t far = row[2 * AHEAD].item, near = row[AHEAD].item;

		prefetch_item(&profile->nodes.v[far]);
		prefetch(profile->nodes.v[near].name.p);
		if (far < table->measure->costs.n)
			prefetch_item(&table->measure->costs.v[far]);
		if (profile->places.n) {
			prefetch_item(&profile->places.v[far]);
			prefetch(profile->places.v[near].function.p);
		}
	}
	return flat_node_row(table, row->item);
}

/* The label under which the node @id has the most time; empty if it has none. */
static inline struct str flat_slowest(const struct flat_table *table, size_t id)
{
	const struct spread *spread = &table->spreads[id];

	return spread->labels ? table->profile->parts.keys.v[spread->slowest] : STR("");
}

/* @graph has @measure propagated. */
void flat_table_init(struct flat_table *table, const struct call_graph *graph,
		     const struct measure *measure, const struct flat_options *options);
void flat_table_free(struct flat_table *table);

#endif
