#include "report/diff/view.h"

#include "report/columns.h"

constexpr size_t MARKDOWN_ROWS = 10;
constexpr double GREATEST_EXACT_RATIO = 9999; /* greater percentages have no decimal */

static bool is_shown(const struct diff_view *view, const struct diff_row *row)
{
	const struct delta *figures = row->figures;
	enum figure order = view->diff->options.order;
	u128 size = delta_size(&figures[order == FIGURE_CALLS ? FIGURE_SELF : order]);
	amount_t whole = diff_whole(view->diff, view->table);

	if (whole && !reaches_percent(size, whole, view->layout->min_percent))
		return false;
	return view->layout->tsv || delta_size(&figures[FIGURE_SELF]) ||
	       delta_size(&figures[FIGURE_TOTAL]) || delta_size(&figures[FIGURE_CALLS]);
}

static struct display display_of_table(const struct diff_table *table)
{
	amount_t greater = MAX(table->sum.value[OLD], table->sum.value[NEW]);
	struct measure sum = { .unit.name = table->unit, .sum = greater };
	struct display display = display_of_measure(&sum, true);
	double value = displayed(&display, greater);

	display.decimals = value >= 1e6 ? 0 : value < 1 ? 4 : 2;
	return display;
}

void diff_view_init(struct diff_view *view, const struct diff *diff, const struct diff_table *table,
		    const struct diff_layout *layout)
{
	size_t top = layout->top ? layout->top : layout->markdown ? MARKDOWN_ROWS : SIZE_MAX;

	*view = (struct diff_view){ .diff = diff, .table = table, .layout = layout };
	view->sum_display = view->row_display = display_of_table(table);
	view->has_totals =
		table->has_totals && (table->has_callers || diff->options.order == FIGURE_TOTAL);
	if (diff->options.shares)
		view->row_display =
			(struct display){ .per_amount = 1 / (double)AMOUNT_ONE, .decimals = 2 };
	for (enum side side = OLD; side < SIDES; side++)
		view->has_modules |= needs_module_column(&diff->profiles[side]);
	vec_each(row, &table->rows) {
		if (!is_shown(view, row))
			continue;
		if (view->rows.n == top)
			view->rows_cut++;
		else
			vec_add(&view->rows, row);
	}
}

void diff_view_free(struct diff_view *view)
{
	vec_free(&view->rows);
	output_free(&view->cell);
}

/* Empty the cell, and start it with the sign of @delta unless that is null. */
static struct output *start_cell(struct diff_view *view, const struct delta *delta)
{
	view->cell.buffer.n = 0;
	if (delta && delta_size(delta))
		output_char(&view->cell, delta_grew(delta) ? '+' : '-');
	return &view->cell;
}

struct str time_cell(struct diff_view *view, const struct display *display, amount_t amount)
{
	column_amount(start_cell(view, nullptr), display, amount, 0);
	return output_bytes(&view->cell);
}

struct str change_cell(struct diff_view *view, const struct display *display,
		       const struct delta *delta)
{
	column_amount(start_cell(view, delta), display, delta_size(delta), 0);
	return output_bytes(&view->cell);
}

struct str ratio_cell(struct diff_view *view, const struct delta *delta)
{
	double ratio = percent_of(delta_size(delta), delta->value[OLD]);

	if (!delta->value[OLD] || !delta->value[NEW])
		return !delta_size(delta) ? STR("") : delta_grew(delta) ? STR("new") : STR("gone");
	column_number(start_cell(view, delta), ratio, 0, ratio > GREATEST_EXACT_RATIO ? 0 : 1);
	output_char(&view->cell, '%');
	return output_bytes(&view->cell);
}

struct str calls_cell(struct diff_view *view, const struct delta *delta)
{
	if (!delta_size(delta))
		return STR("");
	column_count(start_cell(view, delta), delta_size(delta), 0);
	return output_bytes(&view->cell);
}

struct str runs_cell(struct diff_view *view)
{
	output_printf(start_cell(view, nullptr), "Means of %zu old and %zu new runs.",
		      view->diff->runs[OLD], view->diff->runs[NEW]);
	return output_bytes(&view->cell);
}
