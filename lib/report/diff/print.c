#include "report/diff/view.h"

void diff_print(const struct diff *diff, const struct diff_layout *layout, struct output *out)
{
	vec_each(table, &diff->tables) {
		struct diff_view view;

		diff_view_init(&view, diff, table, layout);
		output_repeat(out, '\n', !layout->tsv && table != diff->tables.v);
		if (layout->tsv)
			diff_print_tsv(&view, out);
		else if (layout->markdown)
			diff_print_markdown(&view, out);
		else
			diff_print_text(&view, out);
		diff_view_free(&view);
	}
}
