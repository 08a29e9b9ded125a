#include "report/diff/gate.h"

#include "report/figures.h"

/* By what percentage of the old profile @change really grew. */
static double growth(const struct diff *diff, const struct diff_table *table,
		     const struct delta *change)
{
	if (!delta_grew(change) || diff_is_noise(diff, change))
		return 0;
	return percent_of(delta_size(change), diff_whole(diff, table));
}

static bool table_regressed(const struct diff *diff, const struct diff_table *table, double percent,
			    const struct error *err)
{
	const struct name_filter *filter = diff->options.filter;
	struct str unit = display_of(table->unit).name;
	double limit = percent * (1 + 1e-9);

	/* Self time names the culprit best, so it is looked at first. */
	for (enum figure figure = FIGURE_SELF; figure < FIGURE_CALLS; figure++) {
		const struct diff_row *worst = NULL;

		vec_each(row, &table->rows) {
			if (growth(diff, table, &row->figures[figure]) > limit) {
				limit = growth(diff, table, &row->figures[figure]);
				worst = row;
			}
		}
		if (!worst)
			continue;
		error_warn(err, "regression: %.*s grew by %.1f%% of all %s%.*s%s",
			   STR_BRIEF(worst->name), limit, diff->options.shares ? "" : "the old ",
			   STR_BRIEF(unit), figure == FIGURE_TOTAL ? ", with its callees" : "");
		return true;
	}
	if (diff->options.shares || filter->only.n || filter->exclude.n ||
	    growth(diff, table, &table->sum) <= limit)
		return false;
	error_warn(err, "regression: all %.*s together grew by %.1f%%", STR_BRIEF(unit),
		   growth(diff, table, &table->sum));
	return true;
}

static bool admits_a_row(const struct diff *diff, const struct name_filter *filter)
{
	vec_each(table, &diff->tables) {
		vec_each(row, &table->rows) {
			if (name_filter_admits_either(filter, row->name, row->function))
				return true;
		}
	}
	return false;
}

/* A misspelt pattern must not let every run pass. */
static int check_filter(const struct diff *diff, struct error *err)
{
	const struct name_filter *filter = diff->options.filter;

	vec_each(pattern, &filter->only) {
		if (!admits_a_row(diff, &(struct name_filter){ .only = { .v = pattern, .n = 1 } }))
			return error_set(
				err,
				"--fail-above has nothing to judge: --only '%s' matches no row",
				*pattern);
	}
	if (filter->exclude.n && !admits_a_row(diff, filter))
		return error_set(err, "--fail-above has nothing to judge: --exclude leaves no row");
	return 0;
}

int diff_regressed(const struct diff *diff, double percent, struct error *err)
{
	bool regressed = false, judged = false;

	if (check_filter(diff, err) < 0)
		return -1;
	vec_each(table, &diff->tables) {
		judged |= table->sum.value[OLD] && table->sum.value[NEW];
		regressed |= table_regressed(diff, table, percent, err);
	}
	return judged ? regressed : error_set(err, "--fail-above needs samples in both profiles");
}
