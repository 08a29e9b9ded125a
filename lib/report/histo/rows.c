#include "report/histo/rows.h"

#include "report/clashes.h"
#include "report/row_order.h"
#include "report/ticks.h"

static void name_modules(struct histo_rows *rows, const struct profile *profile)
{
	struct clashes bases = {};

	vec_each(path, &profile->modules.keys)
		clashes_add(&bases, str_basename(*path));
	vec_each(path, &profile->modules.keys) {
		struct str base = str_basename(*path);
		struct str name = clashes_has(&bases, base) ? *path : base;

		vec_add(&rows->modules,
			(struct histo_module){ .sum.name = name.len ? name : STR("-"),
					       .path = *path,
					       .is_ticks = profile->has_ticks &&
							   module_is_ticks(*path) });
	}
	clashes_free(&bases);
}

struct hottest {
	amount_t amount;
	struct str name;
	size_t functions;
};

/* By node: the function with the most of its samples. The caller frees it. */
static struct hottest *find_hottest(const struct profile *profile, const struct measure *measure)
{
	struct hottest *all = mem_zero(profile->nodes.n, sizeof(*all));

	for (size_t i = 0; i < measure->part_costs.n; i++) {
		struct hottest *hottest = &all[measure->part_keys.keys.v[i].a];
		struct str name = profile->parts.keys.v[measure->part_keys.keys.v[i].b];
		amount_t amount = measure->part_costs.v[i];

		if (!hottest->functions++ || amount > hottest->amount ||
		    (amount == hottest->amount && str_cmp(name, hottest->name) < 0)) {
			hottest->amount = amount;
			hottest->name = name;
		}
	}
	return all;
}

static void place_in_map(struct histo_row *row, const struct hottest *hottest)
{
	row->bar.place = row->node->name;
	row->bar.name = hottest->name;
	row->bar.and_others = hottest->functions > 1;
}

static int by_size(const void *left, const void *right, void *profile)
{
	const struct histo_row *a = left, *b = right;
	int order = COMPARE(b->bar.amount, a->bar.amount);

	return order ? order : node_cmp(profile, a->node, b->node);
}

static int by_name(const void *left, const void *right, void *profile)
{
	const struct histo_row *a = left, *b = right;

	return node_natural_cmp(profile, a->node, b->node);
}

static void sort_rows(struct histo_rows *rows, const struct profile *profile,
		      const struct histo_options *options)
{
	if (!rows->rows.n)
		return;
	qsort_r(rows->rows.v, rows->rows.n, sizeof(*rows->rows.v), by_size, (void *)profile);

	size_t rank = 0;

	vec_each(row, &rows->rows) {
		row->is_top = !options->top || rank < options->top;
		/* Ticks get no bars, so they take none of the top places. */
		rank += options->tsv || !rows->modules.v[row->node->module].is_ticks;
	}
	if (options->by_name)
		qsort_r(rows->rows.v, rows->rows.n, sizeof(*rows->rows.v), by_name,
			(void *)profile);
}

void histo_rows_init(struct histo_rows *rows, const struct profile *profile,
		     const struct measure *measure, const struct histo_options *options)
{
	struct hottest *hottest = options->map ? find_hottest(profile, measure) : nullptr;

	*rows = (struct histo_rows){};
	name_modules(rows, profile);
	for (size_t id = 0; id < measure->costs.n; id++) {
		const struct cost *cost = &measure->costs.v[id];
		const struct node *node = &profile->nodes.v[id];
		struct histo_module *module = &rows->modules.v[node->module];
		struct histo_row row = { .bar = { cost->self, cost->samples, .name = node->name },
					 .node = node };

		bar_add(&module->sum, &row.bar);
		if (!(cost->samples || cost->self) || node->hidden)
			continue;
		if (hottest && node_place(profile, node).has_address)
			place_in_map(&row, &hottest[id]);
		else if (profile->options.by == BY_MODULE)
			row.bar.name = module->sum.name;
		row.bar.is_function = hottest || profile->options.by == BY_FUNCTION ||
				      str_eq(node->name, node_function(profile, node));
		vec_add(&rows->rows, row);
	}
	sort_rows(rows, profile, options);
	vec_each(row, &rows->rows)
		vec_add(&rows->modules.v[row->node->module].rows, row);
	free(hottest);
}

void histo_rows_free(struct histo_rows *rows)
{
	vec_each(module, &rows->modules)
		vec_free(&module->rows);
	vec_free(&rows->modules);
	vec_free(&rows->rows);
}
