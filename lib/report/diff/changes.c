#include "report/diff/changes.h"

#include "analysis/propagate.h"
#include "report/diff/units.h"

#define ALL_PERCENT (100 * AMOUNT_ONE)

/* One of the two profiles, with the measure that the current table compares. */
struct diff_side {
	struct call_graph graph;
	const struct measure *measure;
	const struct measure_series *series; /* Null for a single run */
	size_t runs;
	double scale; /* converts the measure's unit to the table's; at most 1 */
};

/* What one side knows of one time: a row's self time, its total time, or the sum. */
struct observation {
	amount_t amount; /* in all runs together */
	double period;
	const struct series *series; /* may be null */
};

/*
 * The sampling period to assume for a row. Where periods vary, it is the greater of the row's mean
 * and the profile's. Too small a period would overstate the samples, and so understate the noise.
 */
static double period_of(const struct measure *measure, struct cost cost)
{
	return MAX(mean_period(measure->sum, measure->samples),
		   mean_period(cost.self, cost.samples));
}

static bool knows_samples(const struct diff_side *sides)
{
	for (enum side side = OLD; side < SIDES; side++) {
		if (sides[side].measure->sum && !unit_has_sample_count(&sides[side].measure->unit))
			return false;
	}
	return true;
}

static double test_sampling(const struct diff_side *sides, const struct observation *seen,
			    bool shares)
{
	double period[SIDES], samples[SIDES], all[SIDES];

	for (enum side side = OLD; side < SIDES; side++) {
		amount_t sum = sides[side].measure->sum;

		samples[side] = sum ? to_double(seen[side].amount) / seen[side].period : 0;
		all[side] = sum ? to_double(sum) / seen[side].period : 0;
		period[side] = seen[side].period * sides[side].scale;
	}
	if (shares)
		return noise_in_share(samples[OLD], all[OLD], samples[NEW], all[NEW]);
	/* A profile without samples has no known period, so assume the other's. */
	for (enum side side = OLD; side < SIDES; side++)
		period[side] = period[side] > 0 ? period[side] : period[!side];
	return noise_in_time(samples[OLD], period[OLD] / (double)sides[OLD].runs, samples[NEW],
			     period[NEW] / (double)sides[NEW].runs);
}

static double test_spread(const struct diff_side *sides, const struct observation *seen,
			  const struct delta *delta, bool shares)
{
	struct moments moments[SIDES];

	for (enum side side = OLD; side < SIDES; side++) {
		double scale = shares ? to_double(ALL_PERCENT) : sides[side].scale;
		double squares = seen[side].series ? seen[side].series->moments.squares : 0;

		moments[side] = (struct moments){ sides[side].runs, to_double(delta->value[side]),
						  squares * scale * scale };
	}
	return noise_in_runs(moments[OLD], moments[NEW]);
}

/* The part of @amount that falls to one run, in the table's unit. */
static amount_t mean_of_runs(const struct diff_side *side, amount_t amount)
{
	amount_t mean = amount / side->runs;

	return side->scale < 1 ? (amount_t)(to_double(mean) * side->scale + 0.5) : mean;
}

/* A change must pass every test that the data allow, and without any test it is never real. */
static struct delta compare_times(const struct diff *diff, const struct diff_side *sides,
				  struct observation *seen, bool shares)
{
	struct delta delta = { .p_value = !knows_samples(sides) && !diff_has_repeats(diff) };

	for (enum side side = OLD; side < SIDES; side++) {
		amount_t sum = sides[side].measure->sum, amount = MIN(seen[side].amount, sum);

		seen[side].amount = amount;
		if (shares)
			delta.value[side] = sum ? part_of(ALL_PERCENT, amount, sum) : 0;
		else
			delta.value[side] = mean_of_runs(&sides[side], amount);
	}
	if (knows_samples(sides))
		delta.p_value = test_sampling(sides, seen, shares);
	if (diff_has_repeats(diff)) {
		double spread = test_spread(sides, seen, &delta, shares);

		delta.p_value = MAX(delta.p_value, spread);
	}
	return delta;
}

static void add_row(struct diff *diff, const struct diff_side *sides, struct diff_table *table,
		    struct match nodes)
{
	struct observation self[SIDES] = {}, total[SIDES] = {};
	struct diff_row row = { .figures[FIGURE_CALLS].is_real = true };
	count_t *calls = row.figures[FIGURE_CALLS].value;
	bool is_empty = true, is_shown = false, is_excluded = false;

	for (enum side side = OLD; side < SIDES; side++) {
		const struct profile *profile = &diff->profiles[side];
		const struct measure *measure = sides[side].measure;
		uint32_t id = nodes.node[side];
		struct cost cost = measure_cost(measure, id);

		self[side].period = total[side].period = period_of(measure, cost);
		if (id == NO_ID)
			continue;

		const struct node *node = &profile->nodes.v[id];

		self[side].amount = cost.self;
		if (table->has_totals)
			total[side].amount = call_graph_total(&sides[side].graph, measure, id);
		if (sides[side].series) {
			self[side].series = &sides[side].series->nodes.v[id].self;
			total[side].series = &sides[side].series->nodes.v[id].total;
		}
		calls[side] = node->calls / sides[side].runs;
		is_empty &= !(cost.self | total[side].amount | node->calls);
		is_shown |= !node->hidden;
		is_excluded |= node->excluded;
		table->has_callers |= total[side].amount > cost.self;
		row.profile = profile;
		row.node = node;
	}
	if (is_empty || !is_shown || is_excluded)
		return;
	row.figures[FIGURE_SELF] = compare_times(diff, sides, self, diff->options.shares);
	row.figures[FIGURE_TOTAL] = compare_times(diff, sides, total, diff->options.shares);
	vec_add(&table->rows, row);
}

static double weight_of(const struct delta *delta)
{
	return to_double(delta->value[OLD]) + to_double(delta->value[NEW]);
}

/*
 * Decide which changes are real, with at most @false_alarms for the whole table. The sum, the self
 * times and the total times get a third of that each, and the rows share their third by size (a
 * weighted Bonferroni correction). So a thousand tiny rows do not hide a change in a large one.
 */
static void judge_table(struct diff_table *table, double false_alarms)
{
	double level = false_alarms / 3;

	table->sum.is_real = table->sum.p_value < level;
	for (enum figure figure = FIGURE_SELF; figure < FIGURE_CALLS; figure++) {
		double weights = 0;

		vec_each(row, &table->rows)
			weights += weight_of(&row->figures[figure]);
		vec_each(row, &table->rows) {
			struct delta *delta = &row->figures[figure];

			delta->is_real = delta->p_value * weights < level * weight_of(delta);
		}
	}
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
	order = order ? order : str_cmp(a->node->name, b->node->name);
	return order ? order
		     : str_cmp(node_module(a->profile, a->node), node_module(b->profile, b->node));
}

static bool knows_callers(const struct diff_side *side)
{
	return side->measure->has_stacks || side->graph.profile->has_arcs;
}

static void add_table(struct diff *diff, struct diff_side *sides, const struct measure *old,
		      const struct measure *new, struct error *err)
{
	double old_step = display_of(old->unit.name).per_amount;
	double new_step = display_of(new->unit.name).per_amount;
	struct diff_table table = { .unit = old_step > new_step ? old->unit.name : new->unit.name,
				    .measures = { old, new } };
	struct observation sums[SIDES];

	sides[OLD].scale = MIN(old_step / new_step, 1);
	sides[NEW].scale = MIN(new_step / old_step, 1);
	for (enum side side = OLD; side < SIDES; side++) {
		const struct measure *measure = table.measures[side];
		const struct measure_series *series =
			sides[side].runs > 1 ? runs_series(diff->options.runs[side], measure)
					     : nullptr;

		/* Events such as context switches vary widely, so prefer to judge by time. */
		if (series && (measures_time(table.unit) || diff->profiles[side].measures.n == 1))
			diff->has_outliers |=
				runs_warn_of_outliers(diff->options.runs[side], measure, err);
		sides[side].measure = measure;
		sides[side].series = series;
		call_graph_propagate(&sides[side].graph, measure);
		sums[side] = (struct observation){ measure->sum,
						   mean_period(measure->sum, measure->samples),
						   series ? &series->sum : nullptr };
	}
	table.sum = compare_times(diff, sides, sums, false);
	table.knows_noise = knows_samples(sides) || diff_has_repeats(diff);
	table.has_totals =
		!old->sum || !new->sum || knows_callers(&sides[OLD]) == knows_callers(&sides[NEW]);
	if (!table.has_totals)
		error_warn(err,
			   "only the %s profile has stacks or arcs, so total %.*s are not compared",
			   side_name(knows_callers(&sides[OLD]) ? OLD : NEW),
			   STR_BRIEF(display_of(table.unit).name));
	vec_each(nodes, &diff->matches)
		add_row(diff, sides, &table, *nodes);
	if (table.rows.n)
		qsort_r(table.rows.v, table.rows.n, sizeof(*table.rows.v), by_change,
			&diff->options.order);
	vec_add(&diff->tables, table);
}

/* The measure of @profile that has the unit @name, or else one that can be compared with it. */
static const struct measure *measure_like(const struct profile *profile, struct str name)
{
	const struct measure *found = nullptr;

	vec_each(measure, &profile->measures) {
		if (str_eq(measure->unit.name, name))
			return measure;
		if (!found && units_comparable(measure->unit.name, name))
			found = measure;
	}
	return found;
}

/* The measure of @other to compare with @measure, which belongs to @own. Null if there is none. */
static const struct measure *counterpart(const struct measure *measure, const struct profile *own,
					 const struct profile *other)
{
	const struct measure *found = measure_like(other, measure->unit.name);

	if (found)
		return measure_like(own, found->unit.name) == measure ? found : nullptr;
	/* An empty profile has no unit of its own, so it can be compared with any. */
	if (own->measures.n == 1 && other->measures.n == 1 &&
	    (!measure->sum || !other->measures.v->sum))
		return other->measures.v;
	return nullptr;
}

static int add_tables(struct diff *diff, struct diff_side *sides, struct error *err)
{
	const struct profile *profiles = diff->profiles;

	vec_each(new, &profiles[NEW].measures) {
		const struct measure *old = counterpart(new, &profiles[NEW], &profiles[OLD]);

		if (old)
			add_table(diff, sides, old, new, err);
	}
	if (!diff->tables.n)
		return units_differ(profiles[OLD].measures.v->unit.name,
				    profiles[NEW].measures.v->unit.name, err);
	vec_each(table, &diff->tables)
		judge_table(table, NOISE_FALSE_ALARMS / (double)diff->tables.n);
	for (enum side side = OLD; side < SIDES; side++) {
		vec_each(measure, &profiles[side].measures) {
			if (counterpart(measure, &profiles[side], &profiles[!side]))
				continue;
			diff->uncompared[side] = measure->unit.name;
			error_warn(err, "only the %s profile has %.*s, so they are not compared",
				   side_name(side), STR_BRIEF(measure->unit.name));
		}
	}
	return 0;
}

int diff_init(struct diff *diff, const struct profile profiles[static SIDES],
	      const struct diff_options *options, struct error *err)
{
	struct diff_side sides[SIDES] = {};

	*diff = (struct diff){ .options = *options, .profiles = profiles };
	diff->matches.v = match_nodes(profiles, &diff->matches.n);
	for (enum side side = OLD; side < SIDES; side++) {
		const struct diff_runs *runs = options->runs[side];

		diff->has_calls |= profiles[side].has_arcs;
		diff->runs[side] = sides[side].runs = runs ? MAX(runs->paths.list.n, 1) : 1;
		call_graph_init(&sides[side].graph, &profiles[side]);
	}

	int rc = add_tables(diff, sides, err);

	for (enum side side = OLD; side < SIDES; side++)
		call_graph_free(&sides[side].graph);
	return rc;
}

void diff_free(struct diff *diff)
{
	vec_each(table, &diff->tables)
		vec_free(&table->rows);
	vec_free(&diff->tables);
	vec_free(&diff->matches);
}

amount_t diff_whole(const struct diff *diff, const struct diff_table *table)
{
	return diff->options.shares ? ALL_PERCENT : table->sum.value[OLD];
}
