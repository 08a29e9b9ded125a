#include "report/flat_rows.h"

#include "report/figures.h"
#include "report/keys.h"

/* gprof's layout has no column for the total of a function that was never called, such as main. */
static bool has_figures(const struct flat_table *table, const struct flat_row *row,
			const struct flat_options *options)
{
	const struct node *node = row->node;

	if (options->zeros || row->self || measure_cost(table->measure, row->id).samples)
		return true;
	if (options->spread && !options->tsv)
		return false;
	if (table->measure->has_stacks || table->profile->measures.n > 1 || options->by_total)
		return row->total || (table->measure == table->profile->measures.v &&
				      (node->calls || node->runs));
	return node->calls || node->runs ||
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
	const struct flat_table *table;
	bool by_total;
};

static uint64_t key_of(const struct sorter *sorter, const struct flat_row *row, enum sort_key key)
{
	switch (key) {
	case KEY_TOTAL_FIRST:
		return sorter->by_total ? falling(row->total) : 0;
	case KEY_SELF:
		return falling(row->self);
	case KEY_TOTAL_OF_STACKS:
		return sorter->table->measure->has_stacks ? falling(row->total) : 0;
	case KEY_RUNS:
		return sorter->table->profile->has_blocks ? falling(row->node->runs) : 0;
	case KEY_CALLS:
		return falling(row->calls);
	default:
		return name_key(row->node->name, key == KEY_NAME ? 0 : 8);
	}
}

static int by_name(const void *a, const void *b, void *context)
{
	const struct flat_table *table = context;

	return node_cmp(table->profile, table->rows.v[((const struct keyed *)a)->item].node,
			table->rows.v[((const struct keyed *)b)->item].node);
}

/* Sort by @key, then each run of equal keys by the next. Rows past @needed may stay out of order.
 */
/* NOLINTNEXTLINE(misc-no-recursion): no deeper than KEYS */
static void sort_from(const struct sorter *sorter, struct keyed *order, size_t n, size_t needed,
		      enum sort_key key)
{
	if (key == KEYS) {
		qsort_r(order, n, sizeof(*order), by_name, (void *)sorter->table);
		return;
	}
	for (size_t i = 0; i < n; i++)
		order[i].key = key_of(sorter, &sorter->table->rows.v[order[i].item], key);
	sort_keyed(order, n);
	for (size_t first = 0, next = 0; first < MIN(n, needed); first = next) {
		while (next < n && order[next].key == order[first].key)
			next++;
		if (next - first > 1)
			sort_from(sorter, order + first, next - first, needed - first, key + 1);
	}
}

static void sort_rows(struct flat_table *table, const struct flat_options *options)
{
	size_t n = table->rows.n, kept = options->top ? MIN(options->top, n) : n;
	struct keyed *order = mem_resize(NULL, n, sizeof(*order));
	struct flat_row *sorted = mem_resize(NULL, kept, sizeof(*sorted));

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	sort_from(&(struct sorter){ table, options->by_total }, order, n, kept, 0);
	for (size_t i = 0; i < kept; i++)
		sorted[i] = table->rows.v[order[i].item];
	free(order);
	free(table->rows.v);
	table->rows.v = sorted;
	table->rows.n = table->rows.cap = kept;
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

void flat_table_init(struct flat_table *table, const struct call_graph *graph,
		     const struct measure *measure, const struct flat_options *options)
{
	const struct profile *profile = graph->profile;
	bool filtered = options->filter && (options->filter->only.n || options->filter->exclude.n);

	*table = (struct flat_table){ .profile = profile, .measure = measure };
	vec_reserve(&table->rows, profile->nodes.n);
	for (size_t id = 0; id < profile->nodes.n; id++) {
		struct flat_row row = { measure_cost(measure, id).self,
					call_graph_total(graph, measure, id),
					profile->nodes.v[id].calls, &profile->nodes.v[id], id };

		if (has_figures(table, &row, options) &&
		    (!measure->sum || percent_of(options->by_total ? row.total : row.self,
						 measure->sum) >= options->min_percent) &&
		    (!filtered || name_filter_admits_either(options->filter, row.node->name,
							    row.node->function)))
			vec_add(&table->rows, row);
	}
	sort_rows(table, options);
	if (options->spread)
		table->spreads = spreads_of(profile, measure);
}

void flat_table_free(struct flat_table *table)
{
	vec_free(&table->rows);
	free(table->spreads);
}
