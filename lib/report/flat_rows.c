#include "report/flat_rows.h"

#include "report/by_name.h"
#include "report/figures.h"
#include "report/keys.h"

/* gprof's layout has no column for the total of a function that was never called, such as main. */
static bool has_figures(const struct flat_table *table, const struct flat_row *row,
			const struct flat_options *options)
{
	const struct node *node = row->node;
	bool counted = node->calls || node_runs(table->profile, node);

	if (options->zeros || row->self || measure_cost(table->measure, row->id).samples)
		return true;
	if (options->spread && !options->tsv)
		return false;
	if (table->measure->has_stacks || table->profile->measures.n > 1 || options->by_total)
		return row->total || (table->measure == table->profile->measures.v && counted);
	return counted ||
	       (options->tsv &&
		(row->total || (node->made_calls && table->profile->options.by == BY_FUNCTION)));
}

enum figure {
	TOTAL,
	SELF,
	RUNS,
	CALLS,
};

/* Rows go by these figures, greatest first, and then by name. */
struct sorter {
	const struct flat_table *table;
	enum figure figures[5];
	size_t n;
};

static struct sorter sorter_for(const struct flat_table *table, bool by_total)
{
	struct sorter sorter = { .table = table };

	if (by_total)
		sorter.figures[sorter.n++] = TOTAL;
	sorter.figures[sorter.n++] = SELF;
	if (table->measure->has_stacks)
		sorter.figures[sorter.n++] = TOTAL;
	if (table->profile->has_blocks)
		sorter.figures[sorter.n++] = RUNS;
	sorter.figures[sorter.n++] = CALLS;
	return sorter;
}

ALWAYS_INLINE u128 figure_of(const struct flat_table *table, size_t id, enum figure figure)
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

	enum figure figure = sorter->figures[level];

	for (size_t i = 0; i < n; i++)
		rows[i].key = falling(figure_of(sorter->table, rows[i].item, figure));
	return true;
}

static struct spread *spreads_of(const struct profile *profile, const struct measure *measure)
{
	struct spread *spreads = mem_zero(profile->nodes.n, sizeof(*spreads));

	for (size_t i = 0; i < measure->part_costs.n; i++) {
		struct spread *spread = &spreads[measure->part_keys.keys.v[i].a];
		struct str label = profile->parts.keys.v[measure->part_keys.keys.v[i].b];
		amount_t self = measure->part_costs.v[i];

		if (!spread->labels || self > spread->greatest ||
		    (self == spread->greatest && str_cmp(label, spread->slowest) < 0)) {
			spread->greatest = self;
			spread->slowest = label;
		}
		spread->least = spread->labels++ ? MIN(spread->least, self) : self;
		spread->sum += self;
	}
	for (size_t i = 0; i < profile->nodes.n; i++) {
		if (spreads[i].labels < profile->parts.keys.n)
			spreads[i].least = 0;
	}
	return spreads;
}

static bool is_shown(const struct flat_table *table, const struct flat_row *row,
		     const struct flat_options *options)
{
	const struct name_filter *filter = options->filter;
	amount_t sum = table->measure->sum;

	if (row->node->hidden || !has_figures(table, row, options))
		return false;
	if (sum && options->min_percent > 0 &&
	    percent_of(options->by_total ? row->total : row->self, sum) < options->min_percent)
		return false;
	return !name_filter_is_set(filter) ||
	       name_filter_admits_either(filter, row->node->name,
					 node_function(table->profile, row->node));
}

static void note_greatest(struct flat_table *table)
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
	vec_reserve(&table->rows, profile->nodes.n);
	for (size_t id = 0; id < profile->nodes.n; id++) {
		struct flat_row row = flat_node_row(table, id);

		if (is_shown(table, &row, options))
			vec_add(&table->rows, (struct keyed){ .item = id });
	}

	size_t kept = options->top ? MIN(options->top, table->rows.n) : table->rows.n;
	struct sorter sorter = sorter_for(table, options->by_total);

	sort_by_levels(table->rows.v, table->rows.n, kept, row_level, &sorter);
	table->rows.n = kept;
	note_greatest(table);
	if (options->spread)
		table->spreads = spreads_of(profile, measure);
}

void flat_table_free(struct flat_table *table)
{
	vec_free(&table->rows);
	free(table->spreads);
}
