#include "report/flat.h"

#include "report/figures.h"
#include "report/flat_rows.h"
#include "report/graph/view.h"
#include "report/titles.h"

enum {
	COLUMN = 8, /* gprof's; a column widens if its figures need more */
	PERCENT_COLUMN = 6,
};

struct layout {
	const struct flat_table *table;
	struct output *out;
	struct display display;
	unsigned decimals;
	enum flat_layout style;
	const struct graph_view *view; /* for BSD's layout, which cites the call graph */
	size_t time_width, calls_width, runs_width, module_width, label_width;
};

static void print_tsv_row(struct output *out, const struct flat_table *table, struct flat_row row)
{
	const struct measure *measure = table->measure;

	field_percent(out, row.self, measure->sum, '\t');
	field_amount(out, row.self, '\t');
	field_amount(out, row.total, '\t');
	field_count(out, measure_cost(measure, row.id).samples, '\t');
	field_count(out, row.node->calls, '\t');
	field_count(out, node_runs(table->profile, row.node), '\t');
	field_text(out, measure->unit.name, '\t');
	field_text(out, row.node->name, '\t');
	field_text(out, node_module(table->profile, row.node), table->spreads ? '\t' : '\n');
	if (table->spreads) {
		const struct spread *spread = &table->spreads[row.id];

		field_amount(out, spread->least, '\t');
		field_amount(out, spread->sum / table->profile->parts.keys.n, '\t');
		field_amount(out, spread->greatest, '\t');
		field_text(out, spread->slowest, '\n');
	}
}

static struct str short_module(const struct profile *profile, const struct node *node)
{
	struct str module = node_module(profile, node);

	return module.len ? str_basename(module) : STR("-");
}

static struct layout layout_of(const struct flat_table *table, const struct flat_options *options,
			       struct output *out)
{
	const struct profile *profile = table->profile;
	struct layout layout = { table, out, display_of(table->measure->unit.name),
				 .decimals = decimals_of(table->measure),
				 .style = options->layout };
	double sum = displayed(&layout.display, table->measure->sum);

	layout.time_width =
		MAX(MAX(number_width(sum, layout.decimals), layout.display.name.len), COLUMN);
	vec_each(row, &table->rows) {
		if (profile->modules.keys.n > 1 && profile->options.by != BY_MODULE)
			layout.module_width = MAX(
				layout.module_width,
				MAX(short_module(profile, &profile->nodes.v[row->item]).len, 6));
		if (table->spreads)
			layout.label_width =
				MAX(layout.label_width, table->spreads[row->item].slowest.len);
	}
	layout.calls_width = MAX(count_width(table->most_calls), COLUMN);
	layout.runs_width = profile->has_blocks && layout.style == FLAT_PLAIN
				    ? MAX(count_width(table->most_runs), COLUMN)
				    : 0;
	return layout;
}

static void print_left(struct output *out, struct str text, size_t width)
{
	output_str(out, STR("  "));
	output_str(out, text);
	output_repeat(out, ' ', width > text.len ? width - text.len : 0);
}

static void print_time(const struct layout *layout, amount_t amount, size_t extra_width)
{
	output_char(layout->out, ' ');
	column_number(layout->out, displayed(&layout->display, amount),
		      layout->time_width + extra_width, layout->decimals);
}

/* Blank for 0. */
static void print_count(const struct layout *layout, count_t count, size_t width)
{
	if (count) {
		output_char(layout->out, ' ');
		column_count(layout->out, count, width);
	} else {
		output_repeat(layout->out, ' ', width + 1);
	}
}

static void print_name(const struct layout *layout, const struct node *node)
{
	const struct graph_view *view = layout->view;
	struct str function = node_function(layout->table->profile, node);
	struct output *out = layout->out;

	if (view) {
		graph_cite(view, &view->entries.v[view->entry_of[node - view->profile->nodes.v]],
			   out);
	} else if (function.len && !str_eq(function, node->name)) {
		bool plain = layout->style == FLAT_PLAIN;

		output_str(out, plain ? node->name : function);
		output_str(out, STR(" ("));
		output_str(out, plain ? function : str_basename(node->name));
		output_str(out, node_place(layout->table->profile, node).several_functions
					? STR(", ...)")
					: STR(")"));
	} else {
		output_str(out, node->name);
	}
}

/* The columns that every layout ends with. */
static void print_row_end(const struct layout *layout, const struct node *node)
{
	struct output *out = layout->out;

	if (layout->runs_width)
		print_count(layout, node_runs(layout->table->profile, node), layout->runs_width);
	if (layout->module_width)
		print_left(out, short_module(layout->table->profile, node), layout->module_width);
	output_str(out, STR("  "));
	print_name(layout, node);
	output_char(out, '\n');
}

static void print_heading_end(const struct layout *layout, const char *name)
{
	if (layout->runs_width)
		output_printf(layout->out, " %*s", (int)layout->runs_width, "runs");
	if (layout->module_width)
		print_left(layout->out, STR("module"), layout->module_width);
	output_printf(layout->out, "  %s\n", name);
}

/* The SI prefix that puts the largest total time per call between 1 and 1000. */
static char per_call_prefix(const struct layout *layout, double *scale)
{
	static const char prefixes[] = "TGMK munpfa";
	const char *prefix = prefixes;
	double largest = layout->table->most_per_call * layout->display.per_amount;

	if (layout->style == FLAT_BSD && layout->display.is_time) {
		*scale = 1000;
		return 'm';
	}

	*scale = 1e-12;
	for (; largest > 0 && largest * *scale < 1 - 1e-9 && prefix[1]; prefix++)
		*scale *= 1000;
	return *prefix;
}

ALWAYS_INLINE void print_per_call(const struct layout *layout, amount_t amount, count_t calls,
				  double scale)
{
	output_char(layout->out, ' ');
	if (calls && amount)
		column_number(layout->out,
			      displayed(&layout->display, amount) * scale / count_value(calls),
			      COLUMN, 2);
	else
		column_text(layout->out, calls ? STR("0.00") : STR(""), COLUMN);
}

static void print_gprof_table(const struct layout *layout)
{
	struct output *out = layout->out;
	struct str unit = layout->display.name;
	int time = (int)layout->time_width, calls = (int)layout->calls_width;
	char per_call[] = "?s/call";
	unsigned bsd = layout->style == FLAT_BSD;
	amount_t cumulative = 0;
	double scale;

	per_call[0] = per_call_prefix(layout, &scale);
	per_call[1] = unit.p[0];
	output_printf(out, "  %%   %*s %*s %*s %8s %8s  %8s\n", time + 2, "cumulative", time,
		      "self  ", calls, "", "self  ", "total ", "");
	output_printf(out, " time %*.*s  %*.*s %*s %8s %8s", time + 1, STR_FMT(unit), time,
		      STR_FMT(unit), calls, "calls", per_call, per_call);
	print_heading_end(layout, "name    ");
	/* Most rows have no time of their own, and so start as the one before does. */
	struct layout times = *layout;
	bool had_time = true;

	times.out = &(struct output){ 0 };
	for (size_t i = 0; i < layout->table->rows.n; i++) {
		struct flat_row row = flat_row(layout->table, i);

		if (row.self || had_time) {
			times.out->buffer.n = 0;
			column_number(times.out, percent_of(row.self, layout->table->measure->sum),
				      PERCENT_COLUMN - bsd, 2 - bsd);
			print_time(&times, cumulative += row.self, 1 + bsd);
			print_time(&times, row.self, 0);
		}
		had_time = row.self;
		output_str(out, output_bytes(times.out));
		print_count(layout, row.node->calls, layout->calls_width);
		print_per_call(layout, row.self, row.node->calls, scale);
		print_per_call(layout, row.total, row.node->calls, scale);
		print_row_end(layout, row.node);
	}
	output_free(times.out);
}

/* Stacks count no calls, and measure total time, so that takes the place of the times per call. */
static void print_stack_table(const struct layout *layout)
{
	struct output *out = layout->out;
	struct str unit = layout->display.name;
	int time = (int)layout->time_width;
	amount_t cumulative = 0, sum = layout->table->measure->sum;

	output_printf(out, "%6s %*s %*s %6s %*s\n", "%", time + 2, "cumulative", time, "self", "%",
		      time, "total");
	output_printf(out, "%6s %*.*s %*.*s %6s %*.*s", "self", time + 2, STR_FMT(unit), time,
		      STR_FMT(unit), "total", time, STR_FMT(unit));
	print_heading_end(layout, "name");
	for (size_t i = 0; i < layout->table->rows.n; i++) {
		struct flat_row row = flat_row(layout->table, i);

		column_number(out, percent_of(row.self, sum), PERCENT_COLUMN, 2);
		print_time(layout, cumulative += row.self, 2);
		print_time(layout, row.self, 0);
		column_number(out, percent_of(row.total, sum), PERCENT_COLUMN + 1, 2);
		print_time(layout, row.total, 0);
		print_row_end(layout, row.node);
	}
}

static void print_spread_table(const struct layout *layout)
{
	const struct flat_table *table = layout->table;
	struct output *out = layout->out;
	size_t labels = table->profile->parts.keys.n, label_width = MAX(layout->label_width, 7);
	int time = (int)layout->time_width;

	output_printf(out, "Self %.*s over %zu labels\n", STR_FMT(layout->display.name), labels);
	output_printf(out, "%6s %*s %*s %*s %*s", "%", time, "all", time, "least", time, "mean",
		      time, "greatest");
	print_left(out, STR("slowest"), label_width);
	print_heading_end(layout, "name");
	for (size_t i = 0; i < table->rows.n; i++) {
		struct flat_row row = flat_row(table, i);
		const struct spread *spread = &table->spreads[row.id];

		column_number(out, percent_of(row.self, table->measure->sum), PERCENT_COLUMN, 2);
		print_time(layout, row.self, 0);
		print_time(layout, spread->least, 0);
		print_time(layout, spread->sum / labels, 0);
		print_time(layout, spread->greatest, 0);
		print_left(out, spread->slowest, label_width);
		print_row_end(layout, row.node);
	}
}

static void print_table(const struct flat_table *table, const struct call_graph *graph,
			const struct flat_options *options, struct output *out)
{
	const struct measure *measure = table->measure;
	struct layout layout = layout_of(table, options, out);
	struct graph_view view = { 0 };

	if (table->profile->measures.n > 1)
		output_printf(out, "%s%.*s:\n", measure == table->profile->measures.v ? "" : "\n",
			      STR_FMT(measure->unit.name));
	if (options->layout == FLAT_GPROF)
		print_flat_title(table->profile, measure, out);
	if (options->layout == FLAT_BSD)
		print_granularity(measure, "accumulated", out);
	if (options->layout == FLAT_BSD && table->profile->options.by == BY_FUNCTION) {
		graph_view_init(&view, graph, measure);
		vec_each(entry, &view.entries)
			entry->shown = true;
		layout.view = &view;
	}
	if (table->spreads)
		print_spread_table(&layout);
	else if (measure->has_stacks || options->by_total)
		print_stack_table(&layout);
	else
		print_gprof_table(&layout);
	if (options->legend)
		print_flat_legend(measure, out);
	graph_view_free(&view);
}

int flat_report(const struct profile *profile, const struct flat_options *options,
		struct output *out, struct error *err)
{
	struct call_graph graph;

	if (options->spread && !profile->parts.keys.n)
		return error_set(err, "--spread needs labels; prof-decode --label file adds them");
	if (options->tsv)
		output_printf(out,
			      "percent\tself\ttotal\tsamples\tcalls\truns\tunit\tname\tmodule%s\n",
			      options->spread ? "\tleast\tmean\tgreatest\tslowest" : "");
	call_graph_init(&graph, profile);
	vec_each(measure, &profile->measures) {
		struct flat_table table;

		call_graph_propagate(&graph, measure);
		flat_table_init(&table, &graph, measure, options);
		for (size_t i = 0; options->tsv && i < table.rows.n; i++)
			print_tsv_row(out, &table, flat_row(&table, i));
		if (!options->tsv)
			print_table(&table, &graph, options, out);
		flat_table_free(&table);
	}
	call_graph_free(&graph);
	return 0;
}
