/* The layout for a terminal or a pager. */
#include "base/clip.h"
#include "report/annotate/layout.h"
#include "report/columns.h"

#define BOLD "1"
#define FAINT "2"
#define CYAN "36"
#define ELLIPSIS STR("...")

enum {
	PERCENT_WIDTH = 7,
	GUIDE_WIDTH = 4,
	/* Indentation is reduced to leave this many columns for the text of a row. */
	LEAST_TEXT = 40,
};

static const char *const heat_styles[HEAT_LEVELS + 1] = { nullptr, "32", "33", "31", "1;31" };

struct row_printer {
	const struct document *doc;
	const struct ranking *ranking;
	const struct shown_function *function;
	const struct annotation *annotation;
	struct columns columns;
	size_t room;	    /* the columns to the right of a row's "|" */
	struct output text; /* a line is put together here, to be cut or wrapped */
};

static void start_style(const struct document *doc, const char *style)
{
	if (!doc->options->color || !style)
		return;
	output_str(doc->out, STR("\033["));
	output_str(doc->out, str_of(style));
	output_char(doc->out, 'm');
}

static void end_style(const struct document *doc, const char *style)
{
	start_style(doc, style ? "0" : nullptr);
}

/* Print @text in lines of at most @columns, each after @indent spaces, and empty it. */
static void print_wrapped(struct output *out, struct output *text, size_t indent, size_t columns)
{
	size_t width = MAX(columns_left(columns, indent), 1);

	for (struct str rest = output_bytes(text); rest.len;) {
		struct str line = text_head(rest, width);
		const char *space =
			line.len < rest.len ? memrchr(line.p, ' ', line.len + 1) : nullptr;

		if (space)
			line = str_between(line.p, space);
		output_repeat(out, ' ', indent);
		output_str(out, line);
		output_char(out, '\n');
		rest = str_from(rest, line.len + (space != nullptr));
	}
	text->buffer.n = 0;
}

/* Print @text in at most @width columns, with "..." for its end if need be, and empty it. */
static void print_cut(struct output *out, struct output *text, size_t width)
{
	struct str all = output_bytes(text);
	bool is_cut = text_head(all, width).len < all.len && width > ELLIPSIS.len;

	output_str(out, text_head(all, is_cut ? width - ELLIPSIS.len : width));
	output_str(out, is_cut ? ELLIPSIS : STR(""));
	text->buffer.n = 0;
}

static void print_metrics(const struct row_printer *printer, const struct row *row)
{
	const struct columns *columns = &printer->columns;
	const struct metrics *metrics = &row->metrics;
	struct output *out = printer->doc->out;

	if (row->kind == ROW_LINE_HEADING && row->subtotal) {
		output_char(out, '(');
		print_percent(out, row->subtotal, printer->function->cost.self, PERCENT_WIDTH - 1);
		output_char(out, ')');
		output_repeat(out, ' ', columns->samples + 1);
	} else if (metrics->samples) {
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

/* The file is left out if it would push the share out of @room. */
static void print_inlined(struct row_printer *printer, const struct row *row, size_t room)
{
	struct output *out = &printer->text;

	output_str(out, row->inlined);
	output_str(out, STR(", inlined"));
	if (row->file.len && !str_eq(row->file, printer->annotation->file) &&
	    out->buffer.n + strlen(" from ") + row->file.len + strlen(": 100.00%") <= room) {
		output_str(out, STR(" from "));
		output_str(out, row->file);
	}
	if (row->subtotal) {
		output_str(out, STR(": "));
		print_percent(out, row->subtotal, printer->function->cost.self, 0);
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

static struct str jump_mark(const struct body_range *range)
{
	if (!range->jumps)
		return STR("  ");
	return range->target > range->address ? STR("v ") : STR("^ ");
}

/* Put the text of @row in printer->text. */
static void print_content(struct row_printer *printer, const struct row *row, size_t room)
{
	struct output *out = &printer->text;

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
		print_inlined(printer, row, room);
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

static void print_row(struct row_printer *printer, const struct row *row)
{
	const struct document *doc = printer->doc;
	struct output *out = doc->out;
	const char *heat = heat_styles[row_heat(printer->ranking, &printer->columns, row)];
	bool code = row->kind == ROW_LINE || row->kind == ROW_INSTRUCTION || row->kind == ROW_OTHER;
	const char *style = code ? heat : row->kind == ROW_GAP ? FAINT : CYAN;
	size_t spare = printer->room > LEAST_TEXT ? printer->room - LEAST_TEXT : 0;
	size_t indent = MIN(row->indent, spare / 4);
	size_t guides = MIN(row_guides(row), MAX((spare - indent) / GUIDE_WIDTH, 1));
	size_t room = printer->room - indent - guides * GUIDE_WIDTH;
	char text[NUMBER_MAX];

	start_style(doc, heat);
	print_metrics(printer, row);
	end_style(doc, heat);
	start_style(doc, FAINT);
	column_text(out, row_place(row, text), printer->columns.place + 2);
	output_str(out, STR(" |"));
	output_repeat(out, ' ', indent);
	for (size_t i = 1; i <= guides; i++)
		output_str(out,
			   i == guides && row->kind == ROW_INLINED ? STR("   +") : STR("   |"));
	end_style(doc, FAINT);
	if (row->text.len || !code) {
		output_char(out, ' ');
		start_style(doc, style);
		print_content(printer, row, room - 1);
		print_cut(out, &printer->text, room - 1);
		end_style(doc, style);
	}
	output_char(out, '\n');
}

static void print_heading(struct row_printer *printer)
{
	const struct annotation *annotation = printer->annotation;
	const struct shown_function *function = printer->function;
	struct output *out = printer->doc->out, *text = &printer->text;
	size_t columns = printer->doc->options->columns;

	output_char(out, '\n');
	start_style(printer->doc, BOLD);
	print_function_name(out, function->node->name,
			    columns_left(columns, strlen("  [100.00%]")));
	output_str(out, STR("  ["));
	print_percent(out, function->weight, printer->ranking->weight, 0);
	output_char(out, ']');
	end_style(printer->doc, BOLD);
	output_char(out, '\n');
	if (annotation->line) {
		print_line_name(text, annotation->file, annotation->line);
		output_str(text, function->module.len ? STR(" in ") : STR(""));
	}
	output_str(text, function->module);
	output_str(text, annotation->line || function->module.len ? STR(": ") : STR(""));
	print_totals(text, printer->ranking, function);
	print_wrapped(out, text, 2, columns);
	vec_each(row, &annotation->rows) {
		if (row->kind == ROW_NOTE) {
			output_str(text, row->text);
			print_wrapped(out, text, 2, columns);
		}
	}
	output_char(out, '\n');
}

/* This also settles the widths of the columns. */
static void print_titles(struct row_printer *printer)
{
	struct columns *columns = &printer->columns;
	struct output *out = printer->doc->out, *text = &printer->text;

	if (columns->samples) {
		columns->samples = MAX(columns->samples, strlen("samples"));
		column_text(text, STR("share"), PERCENT_WIDTH + 1);
		column_text(text, str_of(count_title(printer->ranking)), columns->samples + 2);
	}
	if (columns->runs) {
		columns->runs = MAX(columns->runs, strlen("runs"));
		column_text(text, STR("runs"), columns->runs + 2);
	}
	column_text(text, STR("|"), columns->place + 4);
	printer->room = columns_left(printer->doc->options->columns, text->buffer.n);
	start_style(printer->doc, FAINT);
	print_cut(out, text, SIZE_MAX);
	end_style(printer->doc, FAINT);
	output_char(out, '\n');
}

static void text_function(const struct document *doc, const struct ranking *ranking,
			  const struct shown_function *function,
			  const struct annotation *annotation)
{
	struct row_printer printer = { doc, ranking, function, annotation,
				       .columns = columns_of(ranking, annotation) };

	print_heading(&printer);
	print_titles(&printer);
	vec_each(row, &annotation->rows) {
		if (row->kind != ROW_NOTE)
			print_row(&printer, row);
	}
	output_free(&printer.text);
}

static void text_ranking(const struct document *doc, const struct ranking *ranking)
{
	struct output text = {};

	if (ranking > doc->rankings.v)
		output_char(doc->out, '\n');
	print_summary(&text, doc, ranking);
	print_wrapped(doc->out, &text, 0, doc->options->columns);
	output_free(&text);
}

const struct layout_ops layout_text = { .ranking = text_ranking, .function = text_function };
