#include "report/annotate/layout.h"

enum {
	GUIDES_MAX = 12,
};

static u128 row_weight(const struct chapter *chapter, const struct row *row)
{
	if (!row)
		return 0;
	return chapter->measure->samples ? row->figures.amount : row->figures.runs;
}

uint32_t row_guides(const struct row *row)
{
	return row->kind == ROW_QUOTE || row->slot ? 0 : MIN(row->depth, GUIDES_MAX);
}

struct str row_place(const struct row *row, char *text)
{
	char *to = text;

	if (row->kind == ROW_LINE)
		to = put_decimal(to, row->line);
	if (row->kind == ROW_INSTRUCTION && row->slot->address_kind == ADDRESS_OFFSET)
		*to++ = '+';
	if (row->kind == ROW_INSTRUCTION)
		to = put_hex(to, row->slot->address);
	return str_between(text, to);
}

struct columns columns_of(const struct chapter *chapter, const struct sheet *sheet)
{
	struct columns columns = { 0 };
	count_t most = 0;
	char text[NUMBER_MAX];

	vec_each(row, &sheet->rows) {
		most = MAX(most, row->figures.samples);
		if (row_weight(chapter, row) > row_weight(chapter, columns.hottest))
			columns.hottest = row;
		columns.place = MAX(columns.place, row_place(row, text).len);
		if (!count_is_whole(row->figures.samples))
			columns.decimals = 2;
		if (row->figures.run_kind)
			columns.runs = MAX(columns.runs, count_width(row->figures.runs));
	}
	columns.samples = most ? number_width(count_value(most), columns.decimals) : 0;
	return columns;
}

unsigned row_heat(const struct chapter *chapter, const struct columns *columns,
		  const struct row *row)
{
	double percent =
		percent_of(row_weight(chapter, row), row_weight(chapter, columns->hottest));

	return percent >= 60 ? 4 : percent >= 25 ? 3 : percent >= 8 ? 2 : percent > 0;
}

void print_percent(struct output *out, u128 part, u128 whole, size_t width)
{
	column_number(out, percent_of(part, whole), width, 2);
	output_char(out, '%');
}

static void print_counted(struct output *out, count_t count, const char *noun)
{
	column_number(out, count_value(count), 0, count_is_whole(count) ? 0 : 2);
	output_printf(out, " %s%s", noun, count == COUNT_ONE ? "" : "s");
}

/* "1.25 seconds in 125 samples" */
static void print_cost(struct output *out, const struct chapter *chapter, amount_t amount,
		       count_t samples)
{
	const struct display *display = &chapter->display;
	double value = displayed(display, amount);

	if (!str_eq(display->name, STR("samples"))) {
		column_number(out, value, 0, !display->is_time ? 0 : value < 0.1 ? 4 : 2);
		output_printf(out, " %.*s in ", STR_FMT(display->name));
	}
	print_counted(out, samples, "sample");
}

void print_totals(struct output *out, const struct chapter *chapter, const struct chosen *function)
{
	const struct node *node = function->node;
	bool called = node->calls || node->recursive_calls;

	if (chapter->measure->samples)
		print_cost(out, chapter, function->cost.self, function->cost.samples);
	else if (function->runs)
		print_counted(out, function->weight, "block run");
	if (called && (chapter->measure->samples || function->runs))
		output_str(out, STR(", "));
	if (called)
		print_counted(out, node->calls, "call");
	if (node->recursive_calls) {
		output_str(out, STR(" and "));
		column_count(out, node->recursive_calls, 0);
		output_str(out, STR(" from itself"));
	}
}

void print_summary(struct output *out, const struct report *report, const struct chapter *chapter)
{
	size_t n = chapter->functions.n;
	u128 shown = 0;

	vec_each(function, &chapter->functions)
		shown += function->weight;
	if (report->chapters.n > 1)
		output_printf(out, "%.*s: ", STR_FMT(chapter->measure->unit.name));
	output_printf(out, "%zu function%s with ", n, n == 1 ? "" : "s");
	print_percent(out, shown, chapter->weight, 0);
	output_str(out, STR(" of "));
	if (chapter->measure->samples) {
		print_cost(out, chapter, chapter->measure->sum, chapter->measure->samples);
		output_str(out, STR(". A row's percentage is of its function."));
	} else {
		column_count(out, chapter->weight, 0);
		output_printf(out, " %s.", chapter->ranked_by);
	}
}
