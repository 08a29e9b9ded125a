/* The layout for scripts: a row for each line or instruction that has samples or a count. */
#include "report/annotate/layout.h"

static void tsv_begin(const struct report *report)
{
	output_str(report->out, STR("percent\tself\tsamples\tcalls\truns\tunit\tfunction\tmodule\t"
				    "inlined\tfile\tline\taddress\ttext\n"));
}

/* Text has its control bytes escaped already, but not the backslash. */
static void field_code(struct output *out, struct str text)
{
	text = str_trim(text);
	for (size_t i = 0; i < text.len; i++)
		output_repeat(out, text.p[i], text.p[i] == '\\' ? 2 : 1);
	output_str(out, text.len ? STR("\n") : STR("-\n"));
}

static void field_known(struct output *out, count_t count, bool known)
{
	if (known)
		field_count(out, count, '\t');
	else
		output_str(out, STR("-\t"));
}

static void tsv_function(const struct report *report, const struct chapter *chapter,
			 const struct chosen *function, const struct sheet *sheet)
{
	struct output *out = report->out;
	char text[NUMBER_MAX];

	vec_each(row, &sheet->rows) {
		const struct figures *figures = &row->figures;

		if (!figures->samples && !figures->run_kind)
			continue;
		field_percent(out, figures->amount, chapter->measure->sum, '\t');
		field_amount(out, figures->amount, '\t');
		field_count(out, figures->samples, '\t');
		field_known(out, function->node->calls, report->profile->has_arcs);
		field_known(out, figures->runs, figures->run_kind);
		field_text(out, chapter->measure->unit.name, '\t');
		field_text(out, function->node->name, '\t');
		field_text(out, function->module, '\t');
		field_text(out, row->inlined, '\t');
		field_text(out, row->file, '\t');
		field_known(out, count_of(row->line), row->line);
		field_text(out, row->slot ? row_place(row, text) : STR(""), '\t');
		field_code(out, row->kind == ROW_REST ? STR("") : row->text);
	}
}

const struct layout layout_tsv = { .begin = tsv_begin, .function = tsv_function };
