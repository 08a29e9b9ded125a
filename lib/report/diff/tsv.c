/* A comparison for programs. */
#include "report/diff/view.h"

static void print_figure(const struct diff_row *row, enum figure figure, struct output *out)
{
	const struct delta *delta = &row->figures[figure];
	typeof(field_count) *field = figure == FIGURE_CALLS ? field_count : field_amount;
	/* A smaller change is printed as 0, and so gets no sign. */
	u128 least = figure == FIGURE_CALLS ? 1 : AMOUNT_ONE / COUNT_ONE / 2;

	field(out, delta->value[OLD], '\t');
	field(out, delta->value[NEW], '\t');
	if (!delta_grew(delta) && delta_size(delta) >= least)
		output_char(out, '-');
	field(out, delta_size(delta), '\t');
	if (figure != FIGURE_CALLS)
		field_text(out, delta->is_real ? STR("no") : STR("yes"), '\t');
}

void diff_print_tsv(const struct diff_view *view, struct output *out)
{
	if (view->table == view->diff->tables.v)
		output_str(out, STR("old_self\tnew_self\tself_change\tself_noise\t"
				    "old_total\tnew_total\ttotal_change\ttotal_noise\t"
				    "old_calls\tnew_calls\tcalls_change\tunit\tname\tmodule\n"));
	vec_each(row, &view->rows) {
		print_figure(*row, FIGURE_SELF, out);
		if (view->table->has_totals)
			print_figure(*row, FIGURE_TOTAL, out);
		else
			output_str(out, STR("-\t-\t-\t-\t"));
		print_figure(*row, FIGURE_CALLS, out);
		field_text(out, view->table->unit, '\t');
		field_text(out, (*row)->node->name, '\t');
		field_text(out, node_module((*row)->profile, (*row)->node), '\n');
	}
}
