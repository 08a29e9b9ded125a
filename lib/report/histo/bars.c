#include "report/histo/bars.h"

#include "base/clip.h"
#include "name/shorten.h"
#include "report/clashes.h"

/* Widths. The first three are sprofalyze's; a column grows at the cost of the bars. */
enum {
	PLACE = 9,
	NAME = 22,
	FIGURE = 8,
	PERCENT = sizeof(" 100.0%") - 1,
	WIDEST_PLACE = sizeof("+0xffffffffffffffff") - 1,
	SHORTEST_BAR = 10,
	FEWEST_COLUMNS = 40,
};

#define ELLIPSIS STR("...")
#define AND_OTHERS STR(", ...")

struct bar_widths {
	size_t place, name, bar;
};

struct bar_style bar_style_of(const struct measure *measure, size_t columns, struct output *out)
{
	struct bar_style style = { .out = out, .display = display_of_measure(measure, true) };
	struct display *display = &style.display;
	double sum = displayed(display, measure->sum);

	/* Bytes or nanoseconds with no period are quantities, not samples. */
	style.in_samples =
		measure->one_rate && (unit_has_sample_count(&measure->unit) || !measure->sum);
	display->decimals = 0;
	if (style.in_samples) {
		display->name = STR("samples");
		vec_each(cost, &measure->costs)
			display->decimals = count_is_whole(cost->samples) ? display->decimals : 2;
	} else if (sum < 1e6) {
		display->decimals = sum < 100 ? 4 : 2;
	}

	size_t width = style.in_samples
			       ? number_width(count_value(measure->samples), display->decimals)
			       : amount_width(display, measure->sum);

	style.figure_width = MAX(width + 1, FIGURE);
	style.columns = MAX(columns, FEWEST_COLUMNS + style.figure_width - FIGURE);
	return style;
}

void bars_print_figure(const struct bar_style *style, const struct bar *bar, size_t width)
{
	if (!style->in_samples)
		column_amount(style->out, &style->display, bar->amount, width);
	else if (style->display.decimals)
		column_number(style->out, count_value(bar->samples), width,
			      style->display.decimals);
	else
		column_count(style->out, bar->samples, width);
}

/* Exactly @width columns. Long text loses its middle, as both ends tell names apart. */
static void print_fitted(struct output *out, struct str text, size_t width, bool at_right)
{
	struct str gap = STR(""), tail = STR("");

	if (text_width(text) > width) {
		gap = ELLIPSIS;
		tail = text_tail(text, (width - gap.len) / 2);
		text = text_head(text, width - gap.len - text_width(tail));
	}

	size_t spare = width - text_width(text) - gap.len - text_width(tail);

	output_repeat(out, ' ', at_right ? spare : 0);
	output_str(out, text);
	output_str(out, gap);
	output_str(out, tail);
	output_repeat(out, ' ', at_right ? 0 : spare);
}

static void print_name(struct output *out, const struct bar *bar, size_t width, struct str mark)
{
	struct output scratch = {};
	struct str name = bar->name;

	if (bar->and_others)
		mark = AND_OTHERS;
	width -= MIN(mark.len, width - ELLIPSIS.len);
	if (bar->is_function)
		name = name_fit(name, width, &scratch);
	print_fitted(out, name, width, true);
	output_str(out, mark);
	output_free(&scratch);
}

/* The place and the shortened name of @bar. Rows for which this is equal get numbers. */
static struct str fitted_texts(const struct bar *bar, size_t width, struct output *scratch)
{
	scratch->buffer.n = 0;
	output_str(scratch, bar->place);
	print_name(scratch, bar, width, STR(""));
	return output_bytes(scratch);
}

static void print_rule(const struct bar_style *style)
{
	output_repeat(style->out, '-', style->columns);
	output_char(style->out, '\n');
}

void bars_print_heading(const struct bar_style *style, struct str title, struct str remark)
{
	size_t length = text_width(remark), width = MIN(length, style->columns - NAME);

	print_rule(style);
	print_fitted(style->out, title, style->columns - width - 1, false);
	print_fitted(style->out, remark, width + 1, true);
	output_char(style->out, '\n');
	print_rule(style);
}

static struct bar_widths layout_of(const struct bar_style *style, const struct bar_table *table)
{
	size_t room = style->columns - style->figure_width - PERCENT - 1, place = 0, name = 0;

	vec_each(bar, &table->bars) {
		place = MAX(place, text_width(bar->place));
		name = MAX(name, text_width(bar->name) + bar->and_others * AND_OTHERS.len);
	}
	if (place) {
		place = MIN(MAX(place, PLACE), MIN(WIDEST_PLACE, room * 2 / 5));
		room -= place + 1;
	}
	name = MIN(MAX(name, NAME + !place),
		   room - (room < NAME ? 0 : MAX(MIN(SHORTEST_BAR, room / 3), room / 5)));
	return (struct bar_widths){ place, name, room - name };
}

static void print_figures(const struct bar_style *style, const struct bar *bar, amount_t sum)
{
	bars_print_figure(style, bar, style->figure_width);
	column_number(style->out, percent_of(bar->amount, sum), PERCENT - 1, 1);
	output_char(style->out, '%');
}

void bars_print(const struct bar_style *style, const struct bar_table *table)
{
	struct bar_widths layout = layout_of(style, table);
	struct output *out = style->out, scratch = {};
	struct clashes clashes = {};

	vec_each(bar, &table->bars)
		clashes_add(&clashes, fitted_texts(bar, layout.name, &scratch));
	bars_print_heading(style, table->title, table->remark);
	vec_each(bar, &table->bars) {
		size_t stars =
			bar->amount ? (size_t)part_of(layout.bar, bar->amount, table->full) : 0;

		if (layout.place) {
			print_fitted(out, bar->place, layout.place, true);
			output_char(out, ' ');
		}
		print_name(out, bar, layout.name,
			   clashes_mark(&clashes, fitted_texts(bar, layout.name, &scratch)));
		output_char(out, ' ');
		output_repeat(out, '*', stars);
		output_repeat(out, ' ', layout.bar - stars);
		print_figures(style, bar, table->sum.amount);
		if (style->full_names && text_width(bar->name) > layout.name)
			output_printf(out, "  %.*s", STR_FMT(bar->name));
		output_char(out, '\n');
	}
	print_rule(style);
	print_fitted(out, table->sum.name, style->columns - style->figure_width - PERCENT, false);
	print_figures(style, &table->sum, table->sum.amount);
	output_char(out, '\n');
	clashes_free(&clashes);
	output_free(&scratch);
}
