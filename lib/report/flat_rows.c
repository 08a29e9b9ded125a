#include "report/flat_rows.h"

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

/* The keys that rows are sorted by, most significant first. Names go by their first 16 bytes. */
enum sort_key {
	KEY_TOTAL_FIRST,
	KEY_SELF,
	KEY_TOTAL_OF_STACKS,
	KEY_RUNS,
	KEY_CALLS,
	KEY_NAME,
	KEY_NAME_REST,
	KEYS,
};

struct sorter {
	const struct call_graph *graph;
	const struct measure *measure;
	bool by_total;
};

static bool is_used(const struct sorter *sorter, enum sort_key key)
{
	return (key != KEY_TOTAL_FIRST || sorter->by_total) &&
	       (key != KEY_TOTAL_OF_STACKS || sorter->measure->has_stacks) &&
	       (key != KEY_RUNS || sorter->graph->profile->has_blocks);
}

ALWAYS_INLINE uint64_t key_of(const struct sorter *sorter, size_t id, enum sort_key key)
{
	const struct node *node = &sorter->graph->profile->nodes.v[id];

	switch (key) {
	case KEY_TOTAL_FIRST:
	case KEY_TOTAL_OF_STACKS:
		return falling(call_graph_total(sorter->graph, sorter->measure, id));
	case KEY_SELF:
		return falling(measure_cost(sorter->measure, id).self);
	case KEY_RUNS:
		return falling(node_runs(sorter->graph->profile, node));
	case KEY_CALLS:
		return falling(node->calls);
	default:
		return name_key(node->name, key == KEY_NAME ? 0 : 8);
	}
}

static int by_name(const void *a, const void *b, void *context)
{
	const struct profile *profile = context;

	return node_cmp(profile, &profile->nodes.v[((const struct keyed *)a)->item],
			&profile->nodes.v[((const struct keyed *)b)->item]);
}

/* Sort by @key, then each run of equal keys by the next. Only the first @needed must be right. */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than KEYS */
static void sort_from(const struct sorter *sorter, struct keyed *order, size_t n, size_t needed,
		      enum sort_key key)
{
	while (!is_used(sorter, key))
		key++;
	if (key == KEYS) {
		qsort_r(order, n, sizeof(*order), by_name, (void *)sorter->graph->profile);
		return;
	}
	for (size_t i = 0; i < n; i++)
		order[i].key = key_of(sorter, order[i].item, key);
	sort_keyed(order, n);
	for (size_t first = 0, next = 0; first < MIN(n, needed); first = next) {
		while (next < n && order[next].key == order[first].key)
			next++;
		if (next - first > 1)
			sort_from(sorter, order + first, next - first, needed - first, key + 1);
	}
}

static struct spread *spreads_of(const struct profile *profile, const struct measure *measure)
{
	struct spread *spreads = mem_zero(profile->nodes.n, sizeof(*spreads));

	for (size_t i = 0; i < measure->label_costs.n; i++) {
		struct spread *spread = &spreads[measure->label_keys.keys.v[i].a];
		struct str label = profile->labels.keys.v[measure->label_keys.keys.v[i].b];
		amount_t self = measure->label_costs.v[i];

		if (!spread->labels || self > spread->greatest ||
		    (self == spread->greatest && str_cmp(label, spread->slowest) < 0)) {
			spread->greatest = self;
			spread->slowest = label;
		}
		spread->least = spread->labels++ ? MIN(spread->least, self) : self;
		spread->sum += self;
	}
	for (size_t i = 0; i < profile->nodes.n; i++) {
		if (spreads[i].labels < profile->labels.keys.n)
			spreads[i].least = 0;
	}
	return spreads;
}

static bool is_shown(const struct flat_table *table, const struct flat_row *row,
		     const struct flat_options *options)
{
	const struct name_filter *filter = options->filter;
	amount_t sum = table->measure->sum;

	if (!has_figures(table, row, options))
		return false;
	if (sum && options->min_percent > 0 &&
	    percent_of(options->by_total ? row->total : row->self, sum) < options->min_percent)
		return false;
	return !filter || (!filter->only.n && !filter->exclude.n) ||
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
	bool all = kept == table->rows.n;

	/* If it can be, before sorting, while the rows still follow one another in memory. */
	if (all)
		note_greatest(table);
	sort_from(&(struct sorter){ graph, measure, options->by_total }, table->rows.v,
		  table->rows.n, kept, 0);
	table->rows.n = kept;
	if (!all)
		note_greatest(table);
	if (options->spread)
		table->spreads = spreads_of(profile, measure);
}

void flat_table_free(struct flat_table *table)
{
	vec_free(&table->rows);
	free(table->spreads);
}
