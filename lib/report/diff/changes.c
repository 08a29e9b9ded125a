#include "report/diff/changes.h"

#include "analysis/noise.h"
#include "analysis/propagate.h"
#include "report/diff/units.h"
#include "report/figures.h"

#define ALL_PERCENT (100 * AMOUNT_ONE)

/* One of the two profiles, with the measure that the current table compares. */
struct diff_side {
	const struct profile *profile;
	const struct measure *measure;
	struct call_graph graph;
	double scale; /* converts the measure's unit to the table's; at most 1 */
};

struct diff_builder {
	struct diff *diff;
	struct diff_side sides[SIDES];
	struct match *matches;
	size_t n_matches;
};

static double mean_period(amount_t amount, count_t samples)
{
	return samples ? to_double(amount) / count_value(samples) : 0;
}

/*
 * The sampling period to assume for a row. Where periods vary, it is the greater of the row's mean
 * and the profile's. Too small a period would overstate the samples, and so understate the noise.
 */
static double period_of(const struct measure *measure, struct cost cost)
{
	return MAX(mean_period(measure->sum, measure->samples),
		   mean_period(cost.self, cost.samples));
}

static struct delta compare_times(const struct diff_builder *builder, const amount_t amounts[SIDES],
				  const struct cost costs[SIDES], bool shares)
{
	double period[SIDES], samples[SIDES], all[SIDES];
	struct delta change;

	for (enum side side = OLD; side < SIDES; side++) {
		const struct diff_side *source = &builder->sides[side];
		amount_t sum = source->measure->sum, amount = MIN(amounts[side], sum);

		period[side] = period_of(source->measure, costs[side]);
		samples[side] = sum ? to_double(amount) / period[side] : 0;
		all[side] = sum ? to_double(sum) / period[side] : 0;
		period[side] *= source->scale;
		if (shares)
			amount = sum ? part_of(ALL_PERCENT, amount, sum) : 0;
		else if (source->scale < 1)
			amount = (amount_t)(to_double(amount) * source->scale + 0.5);
		change.value[side] = amount;
	}
	/* A profile without samples has no known period, so assume the other's. */
	for (enum side side = OLD; side < SIDES; side++)
		period[side] = period[side] > 0 ? period[side] : period[!side];
	change.p_value =
		shares ? noise_in_share(samples[OLD], all[OLD], samples[NEW], all[NEW])
		       : noise_in_time(samples[OLD], period[OLD], samples[NEW], period[NEW]);
	return change;
}

static void add_row(struct diff_builder *builder, struct diff_table *table,
		    const struct match *match)
{
	struct diff *diff = builder->diff;
	amount_t self[SIDES] = { 0 }, total[SIDES] = { 0 };
	struct cost costs[SIDES] = { 0 };
	struct diff_row row = { 0 };
	count_t *calls = row.figures[FIGURE_CALLS].value;

	for (enum side side = OLD; side < SIDES; side++) {
		const struct diff_side *source = &builder->sides[side];
		uint32_t id = match->node[side];

		if (id == NO_ID)
			continue;

		const struct node *node = &source->profile->nodes.v[id];

		costs[side] = measure_cost(source->measure, id);
		self[side] = costs[side].self;
		if (table->has_totals)
			total[side] = call_graph_total(&source->graph, source->measure, id);
		calls[side] = node->calls;
		row.name = node->name;
		row.function = node_function(source->profile, node);
		row.module = node_module(source->profile, node);
	}
	if (!(self[OLD] | self[NEW] | total[OLD] | total[NEW] | calls[OLD] | calls[NEW]) ||
	    !name_filter_admits_either(diff->options.filter, row.name, row.function))
		return;
	row.figures[FIGURE_SELF] = compare_times(builder, self, costs, diff->options.shares);
	row.figures[FIGURE_TOTAL] = compare_times(builder, total, costs, diff->options.shares);
	diff->tests += (size_t)(self[OLD] || self[NEW]) + (total[OLD] || total[NEW]);
	diff->several_modules |= table->rows.n && !str_eq(row.module, table->rows.v->module);
	vec_add(&table->rows, row);
}

static int size_cmp(const struct diff_row *a, const struct diff_row *b, enum figure figure)
{
	u128 first = delta_size(&a->figures[figure]), second = delta_size(&b->figures[figure]);

	return COMPARE(second, first);
}

static int by_change(const void *left, const void *right, void *first)
{
	const struct diff_row *a = left, *b = right;
	int order = size_cmp(a, b, *(const enum figure *)first);

	for (enum figure figure = FIGURE_SELF; !order && figure < FIGURES; figure++)
		order = size_cmp(a, b, figure);
	order = order ? order : str_cmp(a->name, b->name);
	return order ? order : str_cmp(a->module, b->module);
}

static bool knows_callers(const struct diff_side *source)
{
	return source->measure->has_stacks || source->profile->has_arcs;
}

static void add_table(struct diff_builder *builder, const struct measure *old,
		      const struct measure *new, struct error *err)
{
	struct diff_side *sides = builder->sides;
	double old_step = display_of(old->unit.name).per_amount;
	double new_step = display_of(new->unit.name).per_amount;
	struct diff_table table = { .unit = old_step > new_step ? old->unit.name : new->unit.name };
	struct diff *diff = builder->diff;

	sides[OLD].measure = old;
	sides[NEW].measure = new;
	table.has_totals = !old->samples || !new->samples ||
			   knows_callers(&sides[OLD]) == knows_callers(&sides[NEW]);
	if (!table.has_totals)
		error_warn(err,
			   "only the %s profile has stacks or arcs, so total %.*s are not compared",
			   knows_callers(&sides[OLD]) ? "old" : "new",
			   STR_BRIEF(display_of(table.unit).name));
	sides[OLD].scale = MIN(old_step / new_step, 1);
	sides[NEW].scale = MIN(new_step / old_step, 1);
	for (enum side side = OLD; side < SIDES; side++)
		call_graph_propagate(&sides[side].graph, sides[side].measure);
	table.sum = compare_times(builder, (amount_t[]){ old->sum, new->sum },
				  (struct cost[SIDES]){ 0 }, false);
	diff->tests++;
	for (size_t i = 0; i < builder->n_matches; i++)
		add_row(builder, &table, &builder->matches[i]);
	if (table.rows.n)
		qsort_r(table.rows.v, table.rows.n, sizeof(*table.rows.v), by_change,
			&diff->options.order);
	vec_add(&diff->tables, table);
}

/* The measure of @other to compare with @measure, which belongs to @own. NULL if there is none. */
static const struct measure *counterpart(const struct measure *measure, const struct profile *own,
					 const struct profile *other)
{
	const struct measure *only = other->measures.v;

	vec_each(candidate, &other->measures) {
		if (str_eq(candidate->unit.name, measure->unit.name))
			return candidate;
	}
	if (own->measures.n > 1 || other->measures.n > 1)
		return NULL;
	if (!measure->samples || !only->samples)
		return only;
	return units_comparable(measure->unit.name, only->unit.name) ? only : NULL;
}

static int add_tables(struct diff_builder *builder, const struct profile *profiles,
		      struct error *err)
{
	vec_each(new, &profiles[NEW].measures) {
		const struct measure *old = counterpart(new, &profiles[NEW], &profiles[OLD]);

		if (old)
			add_table(builder, old, new, err);
	}
	if (!builder->diff->tables.n)
		return units_differ(profiles[OLD].measures.v->unit.name,
				    profiles[NEW].measures.v->unit.name, err);
	for (enum side side = OLD; side < SIDES; side++) {
		vec_each(measure, &profiles[side].measures) {
			if (!counterpart(measure, &profiles[side], &profiles[!side]))
				error_warn(err,
					   "only the %s profile has %.*s, so they are not compared",
					   side == OLD ? "old" : "new",
					   STR_BRIEF(measure->unit.name));
		}
	}
	return 0;
}

int diff_init(struct diff *diff, const struct profile profiles[static SIDES],
	      const struct diff_options *options, struct error *err)
{
	struct diff_builder builder = { .diff = diff };

	*diff = (struct diff){ .options = *options };
	builder.matches = match_nodes(profiles, &builder.n_matches);
	for (enum side side = OLD; side < SIDES; side++) {
		diff->has_calls |= profiles[side].has_arcs;
		builder.sides[side].profile = &profiles[side];
		call_graph_init(&builder.sides[side].graph, &profiles[side]);
	}

	int rc = add_tables(&builder, profiles, err);

	for (enum side side = OLD; side < SIDES; side++)
		call_graph_free(&builder.sides[side].graph);
	free(builder.matches);
	return rc;
}

void diff_free(struct diff *diff)
{
	vec_each(table, &diff->tables)
		vec_free(&table->rows);
	vec_free(&diff->tables);
}

bool diff_is_noise(const struct diff *diff, const struct delta *change)
{
	return noise_explains(change->p_value, diff->tests);
}

amount_t diff_whole(const struct diff *diff, const struct diff_table *table)
{
	return diff->options.shares ? ALL_PERCENT : table->sum.value[OLD];
}
