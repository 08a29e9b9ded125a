#include "report/flat_rows.h"

#include "report/figures.h"

/* Whether the table has a column in which @row shows something. */
static bool has_figures(const struct flat_table *table, const struct flat_row *row,
			const struct flat_options *options)
{
	const struct profile *profile = table->profile;
	const struct node *node = row->node;
	bool counted = node->calls || node_runs(profile, node),
	     by_total = options->order == ORDER_TOTAL;

	if ((options->zeros && node_can_be_unused(node)) || row->self ||
	    measure_cost(table->measure, row->id).samples)
		return true;
	if (table->spreads && !options->tsv)
		return by_total && row->total;
	if (table->measure->has_stacks || profile->measures.n > 1 || by_total)
		return row->total || (table->measure == profile->measures.v && counted);
	/* gprof's columns cannot show the total of an uncalled function, such as main. */
	return counted ||
	       ((options->tsv || options->zeros) &&
		(row->total || (node->made_calls && profile->options.by == BY_FUNCTION)));
}

enum sort_key {
	TOTAL,
	SELF,
	RUNS,
	CALLS,
};

/* Rows go by these figures, greatest first, and then by name. */
struct sorter {
	const struct flat_table *table;
	enum sort_key figures[5];
	size_t n;
};

static struct sorter sorter_for(const struct flat_table *table, enum row_order order)
{
	struct sorter sorter = { .table = table };

	if (order != ORDER_SELF)
		sorter.figures[sorter.n++] = order == ORDER_CALLS ? CALLS : TOTAL;
	sorter.figures[sorter.n++] = SELF;
	if (table->measure->has_stacks)
		sorter.figures[sorter.n++] = TOTAL;
	if (table->profile->has_blocks)
		sorter.figures[sorter.n++] = RUNS;
	sorter.figures[sorter.n++] = CALLS;
	return sorter;
}

ALWAYS_INLINE u128 figure_of(const struct flat_table *table, size_t id, enum sort_key figure)
{
	struct flat_row row = flat_node_row(table, id);

	if (figure == TOTAL || figure == SELF)
		return figure == TOTAL ? row.total : row.self;
	return figure == RUNS ? node_runs(table->profile, row.node) : row.node->calls;
}

static bool row_level(const void *context, struct keyed *rows, size_t n, size_t level)
{
	const struct sorter *sorter = context;

	if (level >= sorter->n)
		return name_level(sorter->table->profile, rows, n, level - sorter->n);

	enum sort_key figure = sorter->figures[level];

	for (size_t i = 0; i < n; i++)
		rows[i].key = falling(figure_of(sorter->table, rows[i].item, figure));
	return true;
}

static int by_name(const void *a, const void *b, void *context)
{
	const struct profile *profile = context;

	return node_natural_cmp(profile, &profile->nodes.v[((const struct keyed *)a)->item],
				&profile->nodes.v[((const struct keyed *)b)->item]);
}

static bool is_shown(const struct flat_table *table, const struct flat_row *row,
		     const struct flat_options *options)
{
	amount_t sum = table->measure->sum;

	if (row->node->hidden || !has_figures(table, row, options))
		return false;
	return !sum || options->min_percent <= 0 ||
	       reaches_percent(options->order == ORDER_TOTAL ? row->total : row->self, sum,
			       options->min_percent);
}

static void find_greatest(struct flat_table *table)
{
	vec_each(item, &table->rows) {
		struct flat_row row = flat_node_row(table, item->item);

		table->most_calls = MAX(table->most_calls, row.node->calls);
		table->most_runs = MAX(table->most_runs, node_runs(table->profile, row.node));
		if (row.total && row.node->calls)
			table->most_per_call =
				MAX(table->most_per_call,
				    to_double(row.total) / count_value(row.node->calls));
	}
}

void flat_table_init(struct flat_table *table, const struct call_graph *graph,
		     const struct measure *measure, const struct flat_options *options)
{
	const struct profile *profile = graph->profile;

	*table = (struct flat_table){ .profile = profile, .graph = graph, .measure = measure };
	if (profile->parts.keys.n)
		table->spreads = spread_over_labels(graph, measure);
	vec_reserve(&table->rows, profile->nodes.n);
	for (size_t id = 0; id < profile->nodes.n; id++) {
		struct flat_row row = flat_node_row(table, id);

		if (is_shown(table, &row, options))
			vec_add(&table->rows, (struct keyed){ .item = id });
	}

	size_t kept = options->top ? MIN(options->top, table->rows.n) : table->rows.n;
	/* Under --top, an order by name still shows the heaviest rows. */
	struct sorter sorter =
		sorter_for(table, options->order == ORDER_NAME ? ORDER_SELF : options->order);

	bool all = kept == table->rows.n;

	/* This is quicker before sorting, while the rows are in the order of memory. */
	if (all)
		find_greatest(table);
	sort_by_levels(table->rows.v, table->rows.n, kept, row_level, &sorter);
	table->rows.n = kept;
	if (options->order == ORDER_NAME && kept)
		qsort_r(table->rows.v, kept, sizeof(*table->rows.v), by_name, (void *)profile);
	if (!all)
		find_greatest(table);
}

void flat_table_free(struct flat_table *table)
{
	vec_free(&table->rows);
	free(table->spreads);
}
