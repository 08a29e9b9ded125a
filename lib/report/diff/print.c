#include "report/diff/print.h"

#include "report/figures.h"

#define RED STR("\033[31m")
#define GREEN STR("\033[32m")
#define PLAIN STR("\033[m")

enum {
	COLUMN = 8,
	RATIO_COLUMN = 9,
	GREATEST_RATIO = 9999,
};

struct diff_printer {
	const struct diff *diff;
	const struct diff_table *table;
	const struct diff_layout *layout;
	struct output *out;
	struct display display;
	unsigned decimals;
	size_t time_width, calls_width, module_width;
	VEC(const struct diff_row *) rows;
	struct output cell;
	bool marked;
};

static void print_tsv_row(const struct diff_printer *printer, const struct diff_row *row)
{
	struct output *out = printer->out;

	for (enum figure figure = FIGURE_SELF; figure < FIGURES; figure++) {
		const struct delta *change = &row->figures[figure];
		__typeof__(field_count) *field =
			figure == FIGURE_CALLS ? field_count : field_amount;
		u128 least = figure == FIGURE_CALLS ? 1 : AMOUNT_ONE / COUNT_ONE / 2;

		if (figure == FIGURE_TOTAL && !printer->table->has_totals) {
			output_str(out, STR("-\t-\t-\t-\t"));
			continue;
		}
		field(out, change->value[OLD], '\t');
		field(out, change->value[NEW], '\t');
		if (!delta_grew(change) && delta_size(change) >= least)
			output_char(out, '-');
		field(out, delta_size(change), '\t');
		if (figure != FIGURE_CALLS)
			field_text(out,
				   diff_is_noise(printer->diff, change) ? STR("yes") : STR("no"),
				   '\t');
	}
	field_text(out, printer->table->unit, '\t');
	field_text(out, row->name, '\t');
	field_text(out, row->module, '\n');
}

/* Start printer->cell with the sign of @change. */
static struct output *signed_cell(struct diff_printer *printer, const struct delta *change)
{
	printer->cell.buffer.n = 0;
	if (delta_size(change))
		output_char(&printer->cell, delta_grew(change) ? '+' : '-');
	return &printer->cell;
}

/* Print printer->cell, in colour if @change is real. */
static void print_cell(struct diff_printer *printer, const struct delta *change, size_t width)
{
	bool color = printer->layout->color && delta_size(change) &&
		     !diff_is_noise(printer->diff, change);

	output_char(printer->out, ' ');
	if (color)
		output_str(printer->out, delta_grew(change) ? RED : GREEN);
	column_text(printer->out, output_bytes(&printer->cell), width);
	if (color)
		output_str(printer->out, PLAIN);
}

/* Takes one column more than @width, for the mark. */
static void print_time_change(struct diff_printer *printer, const struct delta *change,
			      size_t width)
{
	bool noise = delta_size(change) && diff_is_noise(printer->diff, change);

	column_number(signed_cell(printer, change),
		      displayed(&printer->display, delta_size(change)), 0, printer->decimals);
	print_cell(printer, change, width);
	output_char(printer->out, noise ? '~' : ' ');
	printer->marked |= noise;
}

static void print_ratio(struct diff_printer *printer, const struct delta *change, size_t width)
{
	double ratio = percent_of(delta_size(change), change->value[OLD]);
	struct output *cell = signed_cell(printer, change);

	if (change->value[OLD] && change->value[NEW]) {
		column_number(cell, ratio, 0, ratio > GREATEST_RATIO ? 0 : 1);
		output_char(cell, '%');
	} else if (delta_size(change)) {
		cell->buffer.n = 0;
		output_str(cell, delta_grew(change) ? STR("new") : STR("gone"));
	}
	print_cell(printer, change, width);
}

static void print_time(struct diff_printer *printer, amount_t amount, size_t width)
{
	column_number(printer->out, displayed(&printer->display, amount), width, printer->decimals);
}

static void print_module(const struct diff_printer *printer, struct str name)
{
	if (!printer->module_width)
		return;
	output_str(printer->out, name.len ? name : STR("-"));
	output_repeat(printer->out, ' ',
		      MAX(printer->module_width, name.len) + 2 - MAX(name.len, 1));
}

static void print_row(struct diff_printer *printer, const struct diff_row *row)
{
	const struct delta *self = &row->figures[FIGURE_SELF];
	const struct delta *calls = &row->figures[FIGURE_CALLS];
	struct output *out = printer->out;

	print_time(printer, self->value[OLD], printer->time_width);
	print_time(printer, self->value[NEW], printer->time_width + 1);
	print_time_change(printer, self, printer->time_width);
	print_ratio(printer, self, RATIO_COLUMN - 1);
	if (printer->table->has_totals)
		print_time_change(printer, &row->figures[FIGURE_TOTAL], printer->time_width);
	else
		output_printf(out, " %*s ", (int)printer->time_width, "-");
	if (printer->diff->has_calls) {
		struct output *cell = signed_cell(printer, calls);

		if (delta_size(calls))
			column_count(cell, delta_size(calls), 0);
		print_cell(printer, calls, printer->calls_width);
	}
	output_str(out, STR("  "));
	print_module(printer, str_basename(row->module));
	output_str(out, row->name);
	if (row->function.len && !str_eq(row->function, row->name))
		output_printf(out, " (%.*s)", STR_FMT(row->function));
	output_char(out, '\n');
}

static void print_sum(struct diff_printer *printer)
{
	const struct delta *sum = &printer->table->sum;
	struct display display = display_of(printer->table->unit);
	double greater = displayed(&display, MAX(sum->value[OLD], sum->value[NEW]));

	printer->display = display;
	printer->decimals = greater >= 1e6 ? 0 : greater < 1 ? 4 : 2;
	printer->time_width = MAX(number_width(greater, printer->decimals) + 1, COLUMN);
	output_printf(printer->out, "All %.*s: ", STR_FMT(printer->display.name));
	print_time(printer, sum->value[OLD], 0);
	output_str(printer->out, STR(" -> "));
	print_time(printer, sum->value[NEW], 0);
	output_char(printer->out, ',');
	print_time_change(printer, sum, 0);
	print_ratio(printer, sum, 0);
	output_str(printer->out, STR("\n\n"));
}

static void print_heading(const struct diff_printer *printer)
{
	const char *self = printer->diff->options.shares ? "self %" : "self";
	const char *total = printer->diff->options.shares ? "total %" : "total";
	int time = (int)printer->time_width, calls = (int)printer->calls_width;
	struct output *out = printer->out;

	output_printf(out, "%*s %*s %*s %*s %*s", time, "old", time, "new", time, self,
		      RATIO_COLUMN, "", time, total);
	if (printer->diff->has_calls)
		output_printf(out, "  %*s", calls, "calls");
	output_printf(out, "\n%*s %*s %*s %*s %*s ", time, self, time, self, time, "change",
		      RATIO_COLUMN, "of old", time, "change");
	if (printer->diff->has_calls)
		output_printf(out, " %*s", calls, "change");
	output_str(out, STR("  "));
	print_module(printer, STR("module"));
	output_str(out, STR("name\n"));
}

static void print_table(struct diff_printer *printer)
{
	print_sum(printer);
	if (printer->diff->options.shares) {
		printer->display = display_of(STR("percent"));
		printer->decimals = 2;
		printer->time_width = COLUMN;
	}
	printer->calls_width = COLUMN;
	vec_each(row, &printer->rows) {
		size_t calls = count_width(delta_size(&(*row)->figures[FIGURE_CALLS])) + 1;
		size_t module = MAX(str_basename((*row)->module).len, strlen("module"));

		printer->calls_width = MAX(printer->calls_width, calls);
		if (printer->diff->several_modules && !str_eq((*row)->name, (*row)->module))
			printer->module_width = MAX(printer->module_width, module);
	}
	if (printer->rows.n)
		print_heading(printer);
	else
		output_str(printer->out, STR("No changes to show.\n"));
	vec_each(row, &printer->rows)
		print_row(printer, *row);
	if (printer->marked)
		output_str(printer->out, STR("\n~ Sampling noise can explain this change.\n"));
}

static bool is_shown(const struct diff_printer *printer, const struct diff_row *row)
{
	const struct delta *figures = row->figures;
	enum figure order = printer->diff->options.order;
	u128 size = delta_size(&figures[order == FIGURE_CALLS ? FIGURE_SELF : order]);
	amount_t whole = diff_whole(printer->diff, printer->table);

	if (whole && percent_of(size, whole) < printer->layout->min_percent)
		return false;
	return printer->layout->tsv || delta_size(&figures[FIGURE_SELF]) ||
	       delta_size(&figures[FIGURE_TOTAL]) || delta_size(&figures[FIGURE_CALLS]);
}

void diff_print(const struct diff *diff, const struct diff_layout *layout, struct output *out)
{
	if (layout->tsv)
		output_str(out, STR("old_self\tnew_self\tself_change\tself_noise\t"
				    "old_total\tnew_total\ttotal_change\ttotal_noise\t"
				    "old_calls\tnew_calls\tcalls_change\tunit\tname\tmodule\n"));
	vec_each(table, &diff->tables) {
		struct diff_printer printer = {
			.diff = diff, .table = table, .layout = layout, .out = out
		};

		vec_each(row, &table->rows) {
			if ((!layout->top || printer.rows.n < layout->top) &&
			    is_shown(&printer, row))
				vec_add(&printer.rows, row);
		}
		if (layout->tsv) {
			vec_each(row, &printer.rows)
				print_tsv_row(&printer, *row);
		} else {
			output_repeat(out, '\n', table != diff->tables.v);
			print_table(&printer);
		}
		vec_free(&printer.rows);
		output_free(&printer.cell);
	}
}
