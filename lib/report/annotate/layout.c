#include "report/annotate/layout.h"

enum {
	GUIDES_MAX = 12,
};

static u128 row_weight(const struct ranking *ranking, const struct row *row)
{
	if (!row)
		return 0;
	return ranking->measure->samples ? row->metrics.amount : row->metrics.runs;
}

uint32_t row_guides(const struct row *row)
{
	return row->kind == ROW_LINE_HEADING || row->range ? 0 : MIN(row->depth, GUIDES_MAX);
}

struct str row_place(const struct row *row, char *text)
{
	char *to = text;

	if (row->kind == ROW_LINE)
		to = put_decimal(to, row->line);
	if (row->kind == ROW_INSTRUCTION && row->range->address_kind == ADDRESS_OFFSET)
		*to++ = '+';
	if (row->kind == ROW_INSTRUCTION)
		to = put_hex(to, row->range->address);
	return str_between(text, to);
}

struct columns columns_of(const struct ranking *ranking, const struct annotation *annotation)
{
	struct columns columns = {};
	count_t most = 0;
	char text[NUMBER_MAX];

	vec_each(row, &annotation->rows) {
		most = MAX(most, row->metrics.samples);
		if (row_weight(ranking, row) > row_weight(ranking, columns.hottest))
			columns.hottest = row;
		columns.place = MAX(columns.place, row_place(row, text).len);
		if (!count_is_whole(row->metrics.samples))
			columns.decimals = 2;
		if (row->metrics.run_kind)
			columns.runs = MAX(columns.runs, count_width(row->metrics.runs));
	}
	columns.samples = most ? number_width(count_value(most), columns.decimals) : 0;
	return columns;
}

unsigned row_heat(const struct ranking *ranking, const struct columns *columns,
		  const struct row *row)
{
	double percent =
		percent_of(row_weight(ranking, row), row_weight(ranking, columns->hottest));

	return percent >= 60 ? 4 : percent >= 25 ? 3 : percent >= 8 ? 2 : percent > 0;
}

void print_line_name(struct output *out, struct str file, uint32_t line)
{
	output_str(out, file);
	output_char(out, ':');
	output_decimal(out, line);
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

/* A profile of the heap, for one, counts bytes and does not say how many samples they were. */
static bool counts_samples(const struct ranking *ranking)
{
	return !ranking->measure->one_rate || unit_has_sample_count(&ranking->measure->unit);
}

const char *count_title(const struct ranking *ranking)
{
	return counts_samples(ranking) ? "samples" : "amount";
}

/* "1.25 seconds in 125 samples" */
static void print_cost(struct output *out, const struct ranking *ranking, amount_t amount,
		       count_t samples)
{
	const struct display *display = &ranking->display;
	double value = displayed(display, amount);

	if (str_eq(display->name, STR("samples"))) {
		print_counted(out, samples, "sample");
		return;
	}
	if (display->scale) {
		column_amount(out, display, amount, 0);
	} else {
		column_number(out, value, 0, !display->is_time ? 0 : value < 0.1 ? 4 : 2);
		output_printf(out, " %.*s", STR_FMT(display->name));
	}
	if (counts_samples(ranking)) {
		output_str(out, STR(" in "));
		print_counted(out, samples, "sample");
	}
}

void print_totals(struct output *out, const struct ranking *ranking,
		  const struct shown_function *function)
{
	const struct node *node = function->node;
	bool called = node->calls || node->recursive_calls;

	if (ranking->measure->samples)
		print_cost(out, ranking, function->cost.self, function->cost.samples);
	else if (function->runs)
		print_counted(out, function->weight, "block run");
	if (called && (ranking->measure->samples || function->runs))
		output_str(out, STR(", "));
	if (called)
		print_counted(out, node->calls, "call");
	if (node->recursive_calls) {
		output_str(out, STR(" and "));
		column_count(out, node->recursive_calls, 0);
		output_str(out, STR(" from itself"));
	}
}

void print_summary(struct output *out, const struct document *doc, const struct ranking *ranking)
{
	size_t n = ranking->functions.n;
	u128 shown = 0;

	vec_each(function, &ranking->functions)
		shown += function->weight;
	if (doc->rankings.n > 1)
		output_printf(out, "%.*s: ", STR_FMT(ranking->measure->unit.name));
	output_printf(out, "%zu function%s with ", n, n == 1 ? "" : "s");
	print_percent(out, shown, ranking->weight, 0);
	output_str(out, STR(" of "));
	if (ranking->measure->samples) {
		print_cost(out, ranking, ranking->measure->sum, ranking->measure->samples);
		output_str(out, STR(". A row's percentage is of its function."));
	} else {
		column_count(out, ranking->weight, 0);
		output_printf(out, " %s.", ranking->ranked_by);
	}
}
