/* A comparison as a table for a terminal. */
#include "report/diff/view.h"

#define RED STR("\033[31m")
#define GREEN STR("\033[32m")
#define PLAIN STR("\033[m")

enum {
	COLUMN = 8,
};

struct text_table {
	struct diff_view *view;
	struct output *out;
	size_t time_width, calls_width, module_width;
	bool has_marks;
};

/* A space and then @cell, in colour if @delta is real. */
static void print_colored(const struct text_table *text, struct str cell, const struct delta *delta,
			  size_t width)
{
	bool color = text->view->layout->color && delta_size(delta) && delta->is_real;

	output_char(text->out, ' ');
	if (color)
		output_str(text->out, delta_grew(delta) ? RED : GREEN);
	column_text(text->out, cell, width);
	if (color)
		output_str(text->out, PLAIN);
}

/* Takes two columns more than @width: a space before it, and the mark for noise after it. */
static void print_change(struct text_table *text, const struct time_format *format,
			 const struct delta *delta, size_t width)
{
	bool noise = delta_size(delta) && !delta->is_real;

	print_colored(text, change_cell(text->view, format, delta), delta, width);
	output_char(text->out, noise ? '~' : ' ');
	text->has_marks |= noise;
}

static void print_sum(struct text_table *text)
{
	struct diff_view *view = text->view;
	const struct time_format *format = &view->sum_format;
	const struct delta *sum = &view->table->sum;

	output_printf(text->out, "All %.*s: ", STR_FMT(format->display.name));
	output_str(text->out, time_cell(view, format, sum->value[OLD]));
	output_str(text->out, STR(" -> "));
	output_str(text->out, time_cell(view, format, sum->value[NEW]));
	output_char(text->out, ',');
	print_change(text, format, sum, 0);
	print_colored(text, ratio_cell(view, sum), sum, 0);
	output_str(text->out, runs_cell(view));
	output_str(text->out, STR("\n\n"));
}

static void print_module(const struct text_table *text, struct str name)
{
	output_str(text->out, STR("  "));
	if (text->view->has_modules)
		output_printf(text->out, "%-*.*s  ", (int)text->module_width, STR_FMT(name));
}

static void print_heading(const struct text_table *text)
{
	const struct diff *diff = text->view->diff;
	const char *self = diff->options.shares ? "self %" : "self";
	const char *total = diff->options.shares ? "total %" : "total";
	int time = (int)text->time_width, calls = (int)text->calls_width;
	struct output *out = text->out;

	output_printf(out, "%*s %*s %*s  %*s %*s", time, "old", time, "new", time, self, COLUMN, "",
		      time, total);
	if (diff->has_calls)
		output_printf(out, "  %*s", calls, "calls");
	output_printf(out, "\n%*s %*s %*s  %*s %*s ", time, self, time, self, time, "change",
		      COLUMN, "of old", time, "change");
	if (diff->has_calls)
		output_printf(out, " %*s", calls, "change");
	print_module(text, STR("module"));
	output_str(out, STR("name\n"));
}

static void print_row(struct text_table *text, const struct diff_row *row)
{
	struct diff_view *view = text->view;
	const struct time_format *format = &view->row_format;
	const struct delta *self = &row->figures[FIGURE_SELF], *calls = &row->figures[FIGURE_CALLS];
	struct output *out = text->out;

	column_text(out, time_cell(view, format, self->value[OLD]), text->time_width);
	column_text(out, time_cell(view, format, self->value[NEW]), text->time_width + 1);
	print_change(text, format, self, text->time_width);
	print_colored(text, ratio_cell(view, self), self, COLUMN);
	if (view->table->has_totals)
		print_change(text, format, &row->figures[FIGURE_TOTAL], text->time_width);
	else
		output_printf(out, " %*s ", (int)text->time_width, "-");
	if (view->diff->has_calls)
		print_colored(text, calls_cell(view, calls), calls, text->calls_width);
	print_module(text, row->module.len ? str_basename(row->module) : STR("-"));
	output_str(out, row->name);
	if (row->function.len && !str_eq(row->function, row->name))
		output_printf(out, " (%.*s)", STR_FMT(row->function));
	output_char(out, '\n');
}

static void measure_columns(struct text_table *text)
{
	struct diff_view *view = text->view;
	const struct delta *sum = &view->table->sum;
	amount_t greater = MAX(sum->value[OLD], sum->value[NEW]);
	size_t time = time_cell(view, &view->sum_format, greater).len + 1;

	text->time_width = view->diff->options.shares ? COLUMN : MAX(time, COLUMN);
	text->calls_width = COLUMN;
	text->module_width = strlen("module");
	vec_each(row, &view->rows) {
		size_t calls = calls_cell(view, &(*row)->figures[FIGURE_CALLS]).len;

		text->calls_width = MAX(text->calls_width, calls);
		text->module_width = MAX(text->module_width, str_basename((*row)->module).len);
	}
}

static struct str footnote(const struct diff_view *view)
{
	if (diff_has_repeats(view->diff))
		return STR("Sampling noise or the spread between runs can explain this change.");
	if (view->table->knows_noise)
		return STR("Sampling noise can explain this change.");
	return STR("This change may be noise: the number of samples is unknown.");
}

void diff_print_text(struct diff_view *view, struct output *out)
{
	struct text_table text = { .view = view, .out = out };

	measure_columns(&text);
	print_sum(&text);
	if (view->rows.n)
		print_heading(&text);
	else
		output_str(out, STR("No changes to show.\n"));
	vec_each(row, &view->rows)
		print_row(&text, *row);
	if (text.has_marks)
		output_printf(out, "\n~ %.*s\n", STR_FMT(footnote(view)));
}
