/* A comparison as a short comment for a pull request, in GitHub's Markdown. */
#include "report/columns.h"
#include "report/diff/gate.h"
#include "report/diff/view.h"

enum {
	WIDEST_NAME = 80,
};

/*
 * Markdown takes nothing in a code span for a link, a mention or HTML. The span is fenced by more
 * backticks than @text has in a row. In a table, even a code span must escape '|'.
 */
static void print_code_span(struct output *out, struct str text, bool in_table)
{
	size_t longest = 0;

	for (size_t i = 0, run = 0; i < text.len; i++) {
		run = text.p[i] == '`' ? run + 1 : 0;
		longest = MAX(longest, run);
	}
	output_repeat(out, '`', longest + 1);
	output_repeat(out, ' ', longest > 0);
	for (size_t i = 0; i < text.len; i++) {
		output_repeat(out, '\\', in_table && text.p[i] == '|');
		output_char(out, text.p[i]);
	}
	output_repeat(out, ' ', longest > 0);
	output_repeat(out, '`', longest + 1);
}

static void print_name(struct output *out, struct str name)
{
	print_code_span(out, name, false);
}

/* A real change is bold. */
static void print_change(struct diff_view *view, const struct display *display,
			 const struct delta *delta, struct output *out)
{
	const char *bold = delta->is_real ? "**" : "";

	if (!delta_size(delta)) {
		output_char(out, '0');
		return;
	}
	output_str(out, str_of(bold));
	output_str(out, change_cell(view, display, delta));
	output_str(out, STR(" ("));
	output_str(out, ratio_cell(view, delta));
	output_printf(out, ")%s", bold);
}

static void print_verdict(struct diff_view *view, double limit, struct output *out)
{
	struct output cause = {};

	if (!view->table->knows_noise)
		output_str(out, STR("**Not judged:** the number of samples is unknown.\n\n"));
	else if (describe_regression(view->diff, view->table, limit, print_name, &cause))
		output_printf(out, "**Regression:** %.*s.\n\n", STR_FMT(output_bytes(&cause)));
	else
		output_printf(out, "No regression above %g%%.\n\n", limit);
	output_free(&cause);
}

static void print_sum(struct diff_view *view, struct output *out)
{
	const struct display *display = &view->sum_display;
	const struct delta *sum = &view->table->sum;

	output_str(out, STR("All "));
	print_name(out, display->name);
	output_str(out, STR(": "));
	output_str(out, time_cell(view, display, sum->value[OLD]));
	output_str(out, STR(" to "));
	output_str(out, time_cell(view, display, sum->value[NEW]));
	output_str(out, STR(", a change of "));
	print_change(view, display, sum, out);
	output_str(out, STR(".\n"));
	if (diff_has_repeats(view->diff))
		output_printf(out, "%.*s\n", STR_FMT(runs_cell(view)));
}

static void print_heading(const struct diff_view *view, struct output *out)
{
	const char *percent = view->diff->options.shares ? " %" : "";

	output_printf(out, "\n| Name |%s Old self%s | New self%s | Self change |%s%s\n",
		      view->has_modules ? " Module |" : "", percent, percent,
		      view->has_totals ? " Total change |" : "",
		      view->diff->has_calls ? " Calls change |" : "");
	output_printf(out, "|:--|%s--:|--:|--:|%s%s\n", view->has_modules ? ":--|" : "",
		      view->has_totals ? "--:|" : "", view->diff->has_calls ? "--:|" : "");
}

static void print_row(struct diff_view *view, const struct diff_row *row, struct output *out)
{
	const struct display *display = &view->row_display;
	const struct delta *self = &row->figures[FIGURE_SELF];
	struct str divider = STR(" | ");

	output_str(out, STR("| "));
	view->cell.buffer.n = 0;
	print_node_name(&view->cell, row->profile, row->node,
			row->profile->options.full_names ? SIZE_MAX : WIDEST_NAME);
	print_code_span(out, output_bytes(&view->cell), true);
	if (view->has_modules) {
		output_str(out, divider);
		print_code_span(out, node_module_name(row->profile, row->node), true);
	}
	for (enum side side = OLD; side < SIDES; side++) {
		output_str(out, divider);
		output_str(out, time_cell(view, display, self->value[side]));
	}
	output_str(out, divider);
	print_change(view, display, self, out);
	if (view->has_totals) {
		output_str(out, divider);
		print_change(view, display, &row->figures[FIGURE_TOTAL], out);
	}
	if (view->diff->has_calls) {
		output_str(out, divider);
		output_str(out, calls_cell(view, &row->figures[FIGURE_CALLS]));
	}
	output_str(out, STR(" |\n"));
}

void diff_print_markdown(struct diff_view *view, struct output *out)
{
	if (view->layout->fail_above)
		print_verdict(view, *view->layout->fail_above, out);
	print_sum(view, out);
	if (!view->rows.n)
		return;
	print_heading(view, out);
	vec_each(row, &view->rows)
		print_row(view, *row, out);
	output_str(out, STR("\nChanges in bold are beyond noise."));
	if (view->rows_cut)
		output_printf(out, " Smaller changes that are not shown: %zu.", view->rows_cut);
	output_char(out, '\n');
}
