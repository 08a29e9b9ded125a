/* The index by function name: three columns, filled downward. */
#include "report/figures.h"
#include "report/graph/layouts.h"

enum {
	COLUMNS = 3,
	COLUMN_WIDTH = 26,
	NUMBER_WIDTH = 5,
	BSD_NAME_WIDTH = 19,
};

/* Print the cell of @entry, which belongs at column @start, from column @at. Returns its end. */
static size_t print_cell(const struct graph_view *view, size_t entry, bool bsd, size_t start,
			 size_t at, struct output *out)
{
	const struct graph_entry *cited = &view->entries.v[entry];
	char number[NUMBER_MAX], cycle[NUMBER_MAX], *end = put_decimal(number + 1, entry + 1);
	struct str name = cited->name;

	number[0] = cited->shown ? '[' : '(';
	*end++ = cited->shown ? ']' : ')';
	if (cited->is_cycle) {
		char *to = put_decimal(put_str(cycle, STR("<cycle ")), cited->cycle);

		name = str_between(cycle, put_str(to, STR(">")));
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
	return stop + name.len;
}

void graph_print_index(const struct graph_view *view, bool bsd, bool zeros, struct output *out)
{
	VEC(uint32_t) listed = { 0 };

	for (size_t i = 0; i < view->profile->nodes.n; i++) {
		const struct graph_entry *entry = &view->entries.v[view->by_name[i]];

		/* As in gprof, a function that nothing called needs time of its own. */
		if (entry->shown && (zeros || view->measure->has_stacks ||
				     graph_degree(view, CALLERS, view->by_name[i]) ||
				     measure_cost(view->measure, entry->id).self))
			vec_add(&listed, view->by_name[i]);
	}
	vec_each(cycle, &view->cycles) {
		if (view->entries.v[*cycle].shown)
			vec_add(&listed, *cycle);
	}

	size_t rows = (listed.n + COLUMNS - 1) / COLUMNS;

	output_str(out, STR("Index by function name\n\n"));
	for (size_t row = 0; row < rows; row++) {
		for (size_t i = row, start = 0, at = 0; i < listed.n;
		     i += rows, start += COLUMN_WIDTH)
			at = print_cell(view, listed.v[i], bsd, start, at, out);
		output_char(out, '\n');
	}
	vec_free(&listed);
}
