/* A comparison as a table for a terminal. */
#include "base/clip.h"
#include "report/clashes.h"
#include "report/columns.h"
#include "report/diff/view.h"

#define RED STR("\033[31m")
#define GREEN STR("\033[32m")
#define PLAIN STR("\033[m")

enum {
	NARROWEST_FIGURE = 8,
	/* Other columns give way until names have this much room. */
	ROOM_FOR_NAMES = 24,
	WIDEST_FITTED_MODULE = 14,
};

/* From left to right. The name follows them. */
enum diff_column {
	COLUMN_OLD,
	COLUMN_NEW,
	COLUMN_SELF,
	COLUMN_RATIO,
	COLUMN_TOTAL,
	COLUMN_CALLS,
	COLUMN_MODULE,
	COLUMNS,
};

struct text_table {
	struct diff_view *view;
	struct output *out;
	size_t widths[COLUMNS]; /* without the blanks and marks between them; 0 if left out */
	size_t name_width;
	struct clashes clashes; /* of the rows, if their names are fitted to a width */
	bool has_marks;
};

/* A change is followed by a mark for noise. */
static bool has_mark(enum diff_column column)
{
	return column == COLUMN_SELF || column == COLUMN_TOTAL;
}

/* The blanks and the mark that go with a column. */
static size_t margin(enum diff_column column)
{
	return column == COLUMN_OLD	 ? 0
	       : column == COLUMN_MODULE ? 2
					 : 1 + (size_t)has_mark(column);
}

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

static void print_change(struct text_table *text, const struct display *display,
			 const struct delta *delta, size_t width)
{
	bool noise = delta_size(delta) && !delta->is_real;

	print_colored(text, change_cell(text->view, display, delta), delta, width);
	output_char(text->out, noise ? '~' : ' ');
	text->has_marks |= noise;
}

static void print_sum(struct text_table *text)
{
	struct diff_view *view = text->view;
	const struct display *display = &view->sum_display;
	const struct delta *sum = &view->table->sum;
	size_t columns = view->layout->columns,
	       length = strlen("All :  -> ,  ") + display->name.len;

	output_printf(text->out, "All %.*s: ", STR_FMT(display->name));
	for (enum side side = OLD; side < SIDES; side++) {
		struct str time = time_cell(view, display, sum->value[side]);

		output_printf(text->out, "%.*s%s", STR_FMT(time), side == OLD ? " -> " : ",");
		length += time.len;
	}
	length += change_cell(view, display, sum).len;
	length += 1 + ratio_cell(view, sum).len;
	output_repeat(text->out, '\n', columns && length > columns);
	print_change(text, display, sum, 0);
	print_colored(text, ratio_cell(view, sum), sum, 0);
	output_char(text->out, '\n');
	if (diff_has_repeats(view->diff))
		output_printf(text->out, "%.*s\n", STR_FMT(runs_cell(view)));
	output_char(text->out, '\n');
}

static void print_heading(const struct text_table *text)
{
	static const char *const words[][COLUMNS] = {
		{ "old", "new", "self", "", "total", "calls", "" },
		{ "self", "self", "change", "of old", "change", "change", "module" },
	};
	struct output line = {};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		for (enum diff_column column = COLUMN_OLD; column < COLUMNS; column++) {
			const char *word = words[i][column];
			bool is_share = text->view->diff->options.shares &&
					(!strcmp(word, "self") || !strcmp(word, "total"));
			int width = (int)text->widths[column];

			if (width && column == COLUMN_MODULE)
				output_printf(&line, "  %-*s", width, word);
			else if (width)
				output_printf(&line, "%s%*s%s%s", column == COLUMN_OLD ? "" : " ",
					      width - 2 * is_share, word, is_share ? " %" : "",
					      has_mark(column) ? " " : "");
		}
		while (!i && line.buffer.v[line.buffer.n - 1] == ' ')
			line.buffer.n--;
		output_str(&line, i ? STR("  name\n") : STR("\n"));
	}
	output_str(text->out, output_bytes(&line));
	output_free(&line);
}

static void print_cell(struct text_table *text, const struct diff_row *row, enum diff_column column)
{
	struct diff_view *view = text->view;
	const struct display *display = &view->row_display;
	const struct delta *self = &row->figures[FIGURE_SELF], *calls = &row->figures[FIGURE_CALLS];
	size_t width = text->widths[column];

	if (column == COLUMN_OLD || column == COLUMN_NEW)
		column_amount(text->out, display, self->value[column == COLUMN_OLD ? OLD : NEW],
			      width + margin(column));
	else if (has_mark(column))
		print_change(text, display,
			     column == COLUMN_SELF ? self : &row->figures[FIGURE_TOTAL], width);
	else if (column == COLUMN_RATIO)
		print_colored(text, ratio_cell(view, self), self, width);
	else if (column == COLUMN_CALLS)
		print_colored(text, calls_cell(view, calls), calls, width);
	else
		column_module(text->out, node_module_name(row->profile, row->node), width);
}

/* The module and the name of @row, as they fit. The text lasts until the next cell is made. */
static struct str fitted_texts(struct text_table *text, const struct diff_row *row)
{
	struct output *cell = &text->view->cell;

	cell->buffer.n = 0;
	if (text->widths[COLUMN_MODULE])
		column_module(cell, node_module_name(row->profile, row->node),
			      text->widths[COLUMN_MODULE]);
	print_node_name(cell, row->profile, row->node, text->name_width);
	return output_bytes(cell);
}

static void print_row(struct text_table *text, const struct diff_row *row)
{
	for (enum diff_column column = COLUMN_OLD; column < COLUMNS; column++) {
		if (text->widths[column])
			print_cell(text, row, column);
	}

	struct str number = clashes_mark(&text->clashes, fitted_texts(text, row));

	output_str(text->out, STR("  "));
	print_node_name(text->out, row->profile, row->node,
			columns_left(text->name_width, number.len));
	output_str(text->out, number);
	output_char(text->out, '\n');
}

static void widen(size_t *width, size_t least)
{
	*width = MAX(*width, least);
}

static void measure_columns(struct text_table *text)
{
	struct diff_view *view = text->view;
	const struct delta *sum = &view->table->sum;
	size_t time = amount_width(&view->sum_display, MAX(sum->value[OLD], sum->value[NEW])) + 1;
	size_t *widths = text->widths;

	for (enum diff_column column = COLUMN_OLD; column < COLUMN_MODULE; column++) {
		bool is_time = column != COLUMN_RATIO && column != COLUMN_CALLS;

		widths[column] = NARROWEST_FIGURE;
		if (is_time && !view->diff->options.shares)
			widen(&widths[column], time);
	}
	widths[COLUMN_MODULE] = strlen("module");
	vec_each(item, &view->rows) {
		const struct diff_row *row = *item;

		widen(&widths[COLUMN_RATIO], ratio_cell(view, &row->figures[FIGURE_SELF]).len);
		widen(&widths[COLUMN_CALLS], calls_cell(view, &row->figures[FIGURE_CALLS]).len);
		widen(&widths[COLUMN_MODULE],
		      text_width(node_module_name(row->profile, row->node)));
	}
	widths[COLUMN_TOTAL] *= view->has_totals;
	widths[COLUMN_CALLS] *= view->diff->has_calls;
	widths[COLUMN_MODULE] *= view->has_modules;
}

static size_t width_before_name(const struct text_table *text)
{
	size_t width = strlen("  ");

	for (enum diff_column column = COLUMN_OLD; column < COLUMNS; column++)
		width += text->widths[column] ? text->widths[column] + margin(column) : 0;
	return width;
}

/* Leave out the columns that say least, until the names fit or have a fair share of the line. */
static void fit_columns(struct text_table *text)
{
	static const enum diff_column least_first[] = { COLUMN_RATIO,  COLUMN_OLD,   COLUMN_NEW,
							COLUMN_MODULE, COLUMN_CALLS, COLUMN_TOTAL };
	size_t columns = text->view->layout->columns, room = strlen("name");

	vec_each(row, &text->view->rows)
		widen(&room,
		      (*row)->node->name.len + node_function((*row)->profile, (*row)->node).len);
	if (columns && width_before_name(text) + room > columns)
		text->widths[COLUMN_MODULE] =
			MIN(text->widths[COLUMN_MODULE], WIDEST_FITTED_MODULE);
	room = MIN(room, ROOM_FOR_NAMES);
	for (size_t i = 0; columns && i < ARRAY_SIZE(least_first); i++) {
		if (width_before_name(text) + room > columns)
			text->widths[least_first[i]] = 0;
	}
	text->name_width = columns_left(columns, width_before_name(text));
}

static const char *footnote(const struct diff_view *view)
{
	if (diff_has_repeats(view->diff))
		return "Sampling noise or the spread between runs can explain this change.";
	if (view->table->knows_noise)
		return "Sampling noise can explain this change.";
	return "This change may be noise: the number of samples is unknown.";
}

void diff_print_text(struct diff_view *view, struct output *out)
{
	struct text_table text = { .view = view, .out = out };
	const char *note = footnote(view);

	measure_columns(&text);
	fit_columns(&text);
	print_sum(&text);
	if (view->rows.n)
		print_heading(&text);
	else
		output_str(out, STR("No changes to show.\n"));
	for (size_t i = 0; view->layout->columns && i < view->rows.n; i++)
		clashes_add(&text.clashes, fitted_texts(&text, view->rows.v[i]));
	vec_each(row, &view->rows)
		print_row(&text, *row);
	clashes_free(&text.clashes);
	if (strlen(note) > columns_left(view->layout->columns, strlen("~ ")))
		note = "May be noise.";
	if (text.has_marks)
		output_printf(out, "\n~ %s\n", note);
}
