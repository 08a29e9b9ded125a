/* The layout for scripts: a row for each line or instruction that has samples or a count. */
#include "report/annotate/layout.h"

static void tsv_begin(const struct document *doc)
{
	output_str(doc->out, STR("percent\tself\tsamples\tcalls\truns\tunit\tfunction\tmodule\t"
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

static void tsv_function(const struct document *doc, const struct ranking *ranking,
			 const struct shown_function *function, const struct annotation *annotation)
{
	struct output *out = doc->out;
	char text[NUMBER_MAX];

	vec_each(row, &annotation->rows) {
		const struct metrics *metrics = &row->metrics;

		if (!metrics->samples && !metrics->run_kind)
			continue;
		field_percent(out, metrics->amount, ranking->measure->sum, '\t');
		field_amount(out, metrics->amount, '\t');
		field_samples(out, ranking->measure, metrics->samples, '\t');
		field_known(out, function->node->calls, doc->profile->has_arcs);
		field_known(out, metrics->runs, metrics->run_kind);
		field_text(out, ranking->measure->unit.name, '\t');
		field_text(out, function->node->name, '\t');
		field_text(out, function->module, '\t');
		field_text(out, row->inlined, '\t');
		field_text(out, row->file, '\t');
		field_known(out, count_of(row->line), row->line);
		field_text(out, row->range ? row_place(row, text) : STR(""), '\t');
		field_code(out, row->kind == ROW_OTHER ? STR("") : row->text);
	}
}

const struct layout_ops layout_tsv = { .begin = tsv_begin, .function = tsv_function };
