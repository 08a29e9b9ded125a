#include "report/diff/gate.h"

#include "name/shorten.h"
#include "report/columns.h"
#include "report/diff/callers.h"
#include "report/diff/units.h"

/* The growth of @delta as a percentage of the old profile, or 0 if noise can explain it. */
static double growth(const struct diff *diff, const struct diff_table *table,
		     const struct delta *delta)
{
	if (!delta_grew(delta) || !delta->is_real)
		return 0;
	return percent_of(delta_size(delta), diff_whole(diff, table));
}

/* The row whose @figure grew most, if that is by more than @limit percent. */
static const struct diff_row *worst_row(const struct diff *diff, const struct diff_table *table,
					enum figure figure, double limit)
{
	const struct diff_row *worst = nullptr;

	vec_each(row, &table->rows) {
		if (growth(diff, table, &row->figures[figure]) > limit) {
			limit = growth(diff, table, &row->figures[figure]);
			worst = row;
		}
	}
	return worst;
}

/*
 * When a total grows, so do the totals of all its callers, and main() grows most. The cause is the
 * innermost of them: the smallest row that has nearly all of @worst's growth.
 */
static const struct diff_row *innermost_row(const struct diff *diff, const struct diff_table *table,
					    const struct diff_row *worst, double limit)
{
	double most = 0.75 * growth(diff, table, &worst->figures[FIGURE_TOTAL]);

	vec_each(row, &table->rows) {
		const struct delta *total = &row->figures[FIGURE_TOTAL];

		if (growth(diff, table, total) > MAX(limit, most) &&
		    total->value[NEW] < worst->figures[FIGURE_TOTAL].value[NEW])
			worst = row;
	}
	return worst;
}

static void describe_row(const struct diff *diff, const struct diff_table *table,
			 const struct diff_row *row, enum figure figure, name_printer *print_name,
			 struct output *out)
{
	struct str callers[MOST_CALLERS];
	size_t n = growing_callers(diff, table, row, callers);

	print_name(out, row->node->name);
	output_printf(out, " grew by %.1f%% of all %s", growth(diff, table, &row->figures[figure]),
		      diff->options.shares ? "" : "the old ");
	print_name(out, display_of(table->unit).name);
	if (figure == FIGURE_TOTAL)
		output_str(out, STR(", with its callees"));
	for (size_t i = 0; i < n; i++) {
		output_str(out, i ? STR(", under ") : STR(", most of all under "));
		print_name(out, callers[i]);
	}
}

bool describe_regression(const struct diff *diff, const struct diff_table *table, double percent,
			 name_printer *print_name, struct output *out)
{
	/* Rounding must not lift a growth of exactly @percent above it. */
	double limit = percent * (1 + 1e-9);

	/* Self time names the cause best, so it is looked at first. */
	for (enum figure figure = FIGURE_SELF; figure < FIGURE_CALLS; figure++) {
		const struct diff_row *worst = worst_row(diff, table, figure, limit);

		if (!worst)
			continue;
		if (figure == FIGURE_TOTAL)
			worst = innermost_row(diff, table, worst, limit);
		describe_row(diff, table, worst, figure, print_name, out);
		return true;
	}
	if (diff->options.shares || diff->profiles->options.selection ||
	    growth(diff, table, &table->sum) <= limit)
		return false;
	output_str(out, STR("all "));
	print_name(out, display_of(table->unit).name);
	output_printf(out, " together grew by %.1f%%", growth(diff, table, &table->sum));
	return true;
}

static int check_matched(const struct patterns *only, struct error *err)
{
	vec_each(pattern, &only->list) {
		if (!pattern->matched)
			return error_set(
				err,
				"--fail-above has nothing to judge: --only '%s' matches no row",
				pattern->text);
	}
	return 0;
}

/* A misspelt pattern must not let every run pass. */
static int check_selection(const struct diff *diff, struct error *err)
{
	const struct selection *selection = diff->profiles->options.selection;
	size_t rows = 0;

	if (!selection)
		return 0;
	if (check_matched(&selection->only.patterns, err) < 0)
		return -1;
	vec_each(table, &diff->tables)
		rows += table->rows.n;
	return rows ? 0
		    : error_set(err, "--fail-above has nothing to judge: --exclude leaves no row");
}

/* Equal page faults must not let a run pass whose time was recorded in another unit. */
static int check_units(const struct diff *diff, struct error *err)
{
	bool has_samples = false, has_time = false;

	vec_each(table, &diff->tables) {
		bool in_both = table->sum.value[OLD] && table->sum.value[NEW];

		has_samples |= in_both;
		has_time |= in_both && measures_time(table->unit);
	}
	if (!has_samples)
		return error_set(err, "--fail-above needs samples in both profiles");
	for (enum side side = OLD; !has_time && side < SIDES; side++) {
		if (diff->uncompared[side].len)
			return error_set(
				err,
				"--fail-above cannot judge the %.*s of the %s profile; "
				"record the same events in both, or choose one with --unit",
				STR_BRIEF(diff->uncompared[side]), side_name(side));
	}
	return 0;
}

static void print_plain_name(struct output *out, struct str name)
{
	print_function_name(out, name, NAME_LIMIT);
}

int diff_regressed(const struct diff *diff, double percent, struct error *err)
{
	bool regressed = false;

	if (check_selection(diff, err) < 0 || check_units(diff, err) < 0)
		return -1;
	vec_each(table, &diff->tables) {
		struct output text = {};

		if (!table->knows_noise) {
			error_warn(err,
				   "--fail-above cannot judge %.*s, whose number of samples is "
				   "unknown; give a directory of repeated runs",
				   STR_BRIEF(table->unit));
		} else if (describe_regression(diff, table, percent, print_plain_name, &text)) {
			error_warn(err, "regression: %.*s", STR_FMT(output_bytes(&text)));
			regressed = true;
		}
		output_free(&text);
	}
	if (!regressed && diff->has_outliers)
		return error_set(err,
				 "--fail-above cannot judge runs that differ so much in length; "
				 "remove or repeat the odd run, or use --shares");
	if (regressed && !diff_has_repeats(diff))
		error_warn(err, "one pair of runs cannot tell a regression from a busy machine; "
				"give a directory of repeated runs for each side");
	return regressed;
}
