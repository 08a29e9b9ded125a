/* The layout for a terminal or a pager. */
#include "report/annotate/layout.h"

#define BOLD "1"
#define FAINT "2"
#define CYAN "36"

enum {
	PERCENT_WIDTH = 7,
};

static const char *const heat_styles[HEAT_LEVELS + 1] = { NULL, "32", "33", "31", "1;31" };

struct printer {
	const struct report *report;
	const struct ranking *ranking;
	const struct shown_function *function;
	const struct annotation *annotation;
	struct columns columns;
};

static void start_style(const struct report *report, const char *style)
{
	if (!report->options->color || !style)
		return;
	output_str(report->out, STR("\033["));
	output_str(report->out, str_of(style));
	output_char(report->out, 'm');
}

static void end_style(const struct report *report, const char *style)
{
	start_style(report, style ? "0" : NULL);
}

static void print_line_name(struct output *out, struct str file, uint32_t line)
{
	output_str(out, file);
	output_char(out, ':');
	output_decimal(out, line);
}

static void print_metrics(const struct printer *printer, const struct metrics *metrics)
{
	const struct columns *columns = &printer->columns;
	struct output *out = printer->report->out;

	if (metrics->samples) {
		print_percent(out, metrics->amount, printer->function->cost.self, PERCENT_WIDTH);
		column_number(out, count_value(metrics->samples), columns->samples + 2,
			      columns->decimals);
	} else if (columns->samples) {
		output_repeat(out, ' ', PERCENT_WIDTH + columns->samples + 3);
	}
	if (metrics->run_kind)
		column_count(out, metrics->runs, columns->runs + 2);
	else if (columns->runs)
		output_repeat(out, ' ', columns->runs + 2);
}

static void print_inlined(const struct printer *printer, const struct row *row)
{
	struct output *out = printer->report->out;

	output_str(out, row->inlined);
	output_str(out, STR(", inlined"));
	if (row->file.len && !str_eq(row->file, printer->annotation->file)) {
		output_str(out, STR(" from "));
		output_str(out, row->file);
	}
	if (row->inlined_amount) {
		output_str(out, STR(": "));
		print_percent(out, row->inlined_amount, printer->function->cost.self, 0);
	}
}

static void print_line_heading(struct output *out, const struct row *row)
{
	print_line_name(out, str_basename(row->file), row->line);
	if (row->inlined.len) {
		output_str(out, STR(" in "));
		output_str(out, row->inlined);
	}
	output_str(out, row->text.len ? STR(":  ") : STR(""));
	output_str(out, row->text);
}

static struct str jump_mark(const struct code_range *range)
{
	if (!range->jumps)
		return STR("  ");
	return range->target > range->address ? STR("v ") : STR("^ ");
}

static void print_content(const struct printer *printer, const struct row *row)
{
	struct output *out = printer->report->out;

	switch (row->kind) {
	case ROW_INSTRUCTION:
		output_str(out, jump_mark(row->range));
		output_str(out, row->text);
		break;
	case ROW_LINE_HEADING:
		print_line_heading(out, row);
		break;
	case ROW_FILE:
		output_printf(out, "in %.*s:", STR_FMT(row->file));
		break;
	case ROW_INLINED:
		print_inlined(printer, row);
		break;
	case ROW_GAP:
		output_str(out, STR("..."));
		break;
	case ROW_OTHER:
		output_printf(out, "(%.*s)", STR_FMT(row->text));
		break;
	default:
		output_str(out, row->text);
	}
}

static void print_row(const struct printer *printer, const struct row *row)
{
	const struct report *report = printer->report;
	struct output *out = report->out;
	const char *heat = heat_styles[row_heat(printer->ranking, &printer->columns, row)];
	bool code = row->kind == ROW_LINE || row->kind == ROW_INSTRUCTION || row->kind == ROW_OTHER;
	const char *style = code ? heat : row->kind == ROW_GAP ? FAINT : CYAN;
	char text[NUMBER_MAX];

	start_style(report, heat);
	print_metrics(printer, &row->metrics);
	end_style(report, heat);
	start_style(report, FAINT);
	column_text(out, row_place(row, text), printer->columns.place + 2);
	output_str(out, STR(" |"));
	output_repeat(out, ' ', row->indent);
	for (uint32_t i = 1; i <= row_guides(row); i++)
		output_str(out, i == row_guides(row) && row->kind == ROW_INLINED ? STR("   +")
										 : STR("   |"));
	end_style(report, FAINT);
	if (row->text.len || !code) {
		output_char(out, ' ');
		start_style(report, style);
		print_content(printer, row);
		end_style(report, style);
	}
	output_char(out, '\n');
}

static void print_heading(const struct printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct shown_function *function = printer->function;
	struct output *out = printer->report->out;

	output_char(out, '\n');
	start_style(printer->report, BOLD);
	output_str(out, function->node->name);
	output_str(out, STR("  ["));
	print_percent(out, function->weight, printer->ranking->weight, 0);
	output_char(out, ']');
	end_style(printer->report, BOLD);
	output_str(out, STR("\n  "));
	if (annotation->line) {
		print_line_name(out, annotation->file, annotation->line);
		output_str(out, function->module.len ? STR(" in ") : STR(""));
	}
	output_str(out, function->module);
	output_str(out, annotation->line || function->module.len ? STR(": ") : STR(""));
	print_totals(out, printer->ranking, function);
	output_char(out, '\n');
	vec_each(row, &annotation->rows) {
		if (row->kind == ROW_NOTE)
			output_printf(out, "  %.*s\n", STR_FMT(row->text));
	}
	output_char(out, '\n');
}

static void print_titles(struct printer *printer)
{
	struct columns *columns = &printer->columns;
	struct output *out = printer->report->out;

	start_style(printer->report, FAINT);
	if (columns->samples) {
		columns->samples = MAX(columns->samples, strlen("samples"));
		column_text(out, STR("share"), PERCENT_WIDTH + 1);
		column_text(out, STR("samples"), columns->samples + 2);
	}
	if (columns->runs) {
		columns->runs = MAX(columns->runs, strlen("runs"));
		column_text(out, STR("runs"), columns->runs + 2);
	}
	column_text(out, STR("|"), columns->place + 4);
	end_style(printer->report, FAINT);
	output_char(out, '\n');
}

static void text_function(const struct report *report, const struct ranking *ranking,
			  const struct shown_function *function,
			  const struct annotation *annotation)
{
	struct printer printer = { report, ranking, function, annotation,
				   columns_of(ranking, annotation) };

	print_heading(&printer);
	print_titles(&printer);
	vec_each(row, &annotation->rows) {
		if (row->kind != ROW_NOTE)
			print_row(&printer, row);
	}
}

static void text_ranking(const struct report *report, const struct ranking *ranking)
{
	if (ranking > report->rankings.v)
		output_char(report->out, '\n');
	print_summary(report->out, report, ranking);
	output_char(report->out, '\n');
}

const struct layout layout_text = { .ranking = text_ranking, .function = text_function };
