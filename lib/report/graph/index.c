/* The index by function name: up to three columns, filled downward. */
#include "base/clip.h"
#include "name/shorten.h"
#include "report/columns.h"
#include "report/figures.h"
#include "report/graph/layouts.h"

enum {
	COLUMNS = 3,
	USUAL_WIDTH = 80,
	NUMBER_WIDTH = 5,
	BSD_NAME_WIDTH = 19,
};

struct index_layout {
	size_t columns, column_width;
	size_t name_width; /* a name may push the next column out, unless this limits it */
	bool bsd;
};

/* Print @entry for the column at @start. The line has reached @at; returns its new end. */
static size_t print_cell(const struct graph_view *view, const struct index_layout *layout,
			 size_t entry, size_t start, size_t at, struct output *out)
{
	const struct graph_entry *cited = &view->entries.v[entry];
	char number[NUMBER_MAX], cycle[NUMBER_MAX], *end = put_decimal(number + 1, entry + 1);
	struct str name = cited->name;
	struct output scratch = {};
	bool bsd = layout->bsd;

	number[0] = cited->shown ? '[' : '(';
	*end++ = cited->shown ? ']' : ')';
	if (cited->is_cycle) {
		char *to = put_decimal(put_str(cycle, STR("<cycle ")), cited->cycle);

		name = str_between(cycle, put_str(to, STR(">")));
	} else if (name.len > layout->name_width) {
		name = name_fit(name, layout->name_width, &scratch);
	}

	struct str index = str_between(number, end);
	size_t stop = MAX(at + index.len, start + NUMBER_WIDTH);

	column_text(out, index, 1 + (bsd ? NUMBER_WIDTH : stop - at));
	output_char(out, ' ');
	output_str(out, name);
	if (bsd && name.len < BSD_NAME_WIDTH)
		output_repeat(out, ' ', BSD_NAME_WIDTH - name.len);
	else if (bsd && name.len > BSD_NAME_WIDTH)
		output_char(out, ' ');
	/* gprof counts bytes. */
	stop += layout->name_width == SIZE_MAX ? name.len : text_width(name);
	output_free(&scratch);
	return stop;
}

/* To fit a terminal, long names get fewer and wider columns. */
static struct index_layout layout_of(const struct graph_view *view,
				     const struct graph_options *options)
{
	size_t width = options->index_width ? options->index_width : USUAL_WIDTH, longest = 0;
	size_t number = MAX(count_width(count_of(view->entries.n)) + 2, NUMBER_WIDTH) + 2;

	if (options->layout != GRAPH_PLAIN || !options->columns)
		return (struct index_layout){ COLUMNS, (width - 1) / COLUMNS, SIZE_MAX,
					      options->layout == GRAPH_BSD };
	if (view->cycles.n)
		longest = strlen("<cycle >") + count_width(count_of(view->cycles.n));
	vec_each(entry, &view->entries)
		longest = MAX(longest, entry->shown ? entry->name.len : 0);

	size_t columns = MAX(MIN(options->columns / (number + longest), COLUMNS), 1);
	size_t column_width = options->columns / columns;

	/* print_cell() puts two spaces in each cell that it does not count. */
	return (struct index_layout){ columns, column_width - 2, columns_left(column_width, number),
				      false };
}

void graph_print_index(const struct graph_view *view, const struct graph_options *options,
		       struct output *out)
{
	struct index_layout layout = layout_of(view, options);
	VEC(uint32_t) listed = {};

	for (size_t i = 0; i < view->profile->nodes.n; i++) {
		const struct graph_entry *entry = &view->entries.v[view->by_name[i]];

		/* As in gprof, a function that nothing called needs time of its own. */
		if (entry->shown && (options->zeros || view->measure->has_stacks ||
				     graph_degree(view, CALLERS, view->by_name[i]) ||
				     measure_cost(view->measure, entry->id).self))
			vec_add(&listed, view->by_name[i]);
	}
	vec_each(cycle, &view->cycles) {
		if (view->entries.v[*cycle].shown)
			vec_add(&listed, *cycle);
	}

	size_t rows = (listed.n + layout.columns - 1) / layout.columns;

	output_str(out, STR("Index by function name\n\n"));
	for (size_t row = 0; row < rows; row++) {
		for (size_t i = row, start = 0, at = 0; i < listed.n;
		     i += rows, start += layout.column_width)
			at = print_cell(view, &layout, listed.v[i], start, at, out);
		output_char(out, '\n');
	}
	vec_free(&listed);
}
