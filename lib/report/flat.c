#include "report/flat.h"

#include "report/clashes.h"
#include "report/columns.h"
#include "report/flat_columns.h"
#include "report/graph/view.h"
#include "report/titles.h"

struct flat_printer {
	const struct flat_table *table;
	const struct flat_options *options;
	struct flat_columns columns;
	const struct graph_view *view; /* for BSD's layout, which cites the call graph */
	struct clashes clashes;
	struct output scratch;
	amount_t cumulative, last_self;
	struct output percent, sum, self; /* the first three columns of the last row */
};

static void print_tsv_row(struct output *out, const struct flat_table *table, struct flat_row row)
{
	const struct measure *measure = table->measure;

	field_percent(out, row.self, measure->sum, '\t');
	field_amount(out, row.self, '\t');
	field_amount(out, row.total, '\t');
	field_samples(out, measure, measure_cost(measure, row.id).samples, '\t');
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
		field_text(out, flat_slowest(table, row.id), '\n');
	}
}

/* A row's module and name, shortened to fit. Rows for which this is equal get numbers. */
static struct str fitted_texts(struct flat_printer *printer, const struct node *node)
{
	const struct profile *profile = printer->table->profile;

	printer->scratch.buffer.n = 0;
	if (printer->columns.widths[COLUMN_MODULE])
		column_module(&printer->scratch, node_module_name(profile, node),
			      printer->columns.widths[COLUMN_MODULE] - 2);
	print_node_name(&printer->scratch, profile, node, printer->columns.name_width);
	return output_bytes(&printer->scratch);
}

static bool is_fitted(const struct flat_printer *printer)
{
	return printer->columns.name_width != SIZE_MAX;
}

static void print_name(struct flat_printer *printer, const struct node *node, struct output *out)
{
	const struct profile *profile = printer->table->profile;
	const struct graph_view *view = printer->view;
	struct node_place place = node_place(profile, node);

	if (view) {
		graph_cite(view, &view->entries.v[view->entry_of[node - profile->nodes.v]],
			   SIZE_MAX, out);
	} else if (printer->options->layout != FLAT_PLAIN && place.function.len &&
		   !str_eq(place.function, node->name)) {
		output_str(out, place.function);
		output_str(out, STR(" ("));
		output_str(out,
			   printer->options->full_paths ? node->name : str_basename(node->name));
		output_str(out, place.several_functions ? STR(", ...)") : STR(")"));
	} else {
		struct str mark = is_fitted(printer) ? clashes_mark(&printer->clashes,
								    fitted_texts(printer, node))
						     : STR("");

		print_node_name(out, profile, node,
				columns_left(printer->columns.name_width, mark.len));
		output_str(out, mark);
	}
}

ALWAYS_INLINE void print_time(const struct flat_printer *printer, enum flat_column column,
			      amount_t amount, struct output *out)
{
	if (printer->columns.widths[column])
		column_amount(out, &printer->columns.display, amount,
			      printer->columns.widths[column]);
}

ALWAYS_INLINE void print_percent(const struct flat_printer *printer, enum flat_column column,
				 amount_t amount, struct output *out)
{
	size_t width = printer->columns.widths[column];

	/* BSD's column has room for one decimal. */
	if (width)
		column_number(out, percent_of(amount, printer->table->measure->sum), width,
			      width < strlen("100.00") ? 1 : 2);
}

/* Blank for 0. */
static void print_count(const struct flat_printer *printer, enum flat_column column, count_t count,
			struct output *out)
{
	size_t width = printer->columns.widths[column];

	if (width && count)
		column_count(out, count, width);
	else if (width)
		output_repeat(out, ' ', width);
}

ALWAYS_INLINE void print_per_call(const struct flat_printer *printer, enum flat_column column,
				  amount_t amount, count_t calls, struct output *out)
{
	const struct flat_columns *columns = &printer->columns;
	size_t width = columns->widths[column];

	if (!width)
		return;
	output_char(out, ' ');
	if (calls && amount)
		column_number(out,
			      displayed(&columns->display, amount) * columns->per_call_scale /
				      count_value(calls),
			      width - 1, 2);
	else
		column_text(out, calls ? STR("0.00") : STR(""), width - 1);
}

static void print_spread(const struct flat_printer *printer, size_t id, struct output *out)
{
	const struct flat_table *table = printer->table;
	const struct spread *spread = &table->spreads[id];

	print_time(printer, COLUMN_LEAST, spread->least, out);
	print_time(printer, COLUMN_MEAN, spread->sum / table->profile->parts.keys.n, out);
	print_time(printer, COLUMN_GREATEST, spread->greatest, out);
	column_left(out, flat_slowest(table, id), printer->columns.widths[COLUMN_SLOWEST] - 2);
}

/* Rows with equal self time come together, and most have none. Their columns are formatted once. */
static void print_row_start(struct flat_printer *printer, amount_t self, bool is_first,
			    struct output *out)
{
	if (is_first || self != printer->last_self) {
		printer->percent.buffer.n = printer->self.buffer.n = 0;
		print_percent(printer, COLUMN_PERCENT, self, &printer->percent);
		print_time(printer, COLUMN_SELF, self, &printer->self);
	}
	if (is_first || self) {
		printer->sum.buffer.n = 0;
		print_time(printer, COLUMN_CUMULATIVE, printer->cumulative += self, &printer->sum);
	}
	printer->last_self = self;
	output_str(out, output_bytes(&printer->percent));
	output_str(out, output_bytes(&printer->sum));
	output_str(out, output_bytes(&printer->self));
}

static void print_row_end(struct flat_printer *printer, struct flat_row row, struct output *out)
{
	const struct profile *profile = printer->table->profile;
	size_t module_width = printer->columns.widths[COLUMN_MODULE];

	print_percent(printer, COLUMN_TOTAL_PERCENT, row.total, out);
	print_time(printer, COLUMN_TOTAL, row.total, out);
	if (printer->table->spreads)
		print_spread(printer, row.id, out);
	print_count(printer, COLUMN_CALLS, row.node->calls, out);
	print_per_call(printer, COLUMN_SELF_PER_CALL, row.self, row.node->calls, out);
	print_per_call(printer, COLUMN_TOTAL_PER_CALL, row.total, row.node->calls, out);
	print_count(printer, COLUMN_RUNS, node_runs(profile, row.node), out);
	if (module_width)
		column_module(out, node_module_name(profile, row.node), module_width - 2);
	output_str(out, STR("  "));
	print_name(printer, row.node, out);
	output_char(out, '\n');
}

static void print_rows(struct flat_printer *printer, struct output *out)
{
	for (size_t i = 0; is_fitted(printer) && i < printer->table->rows.n; i++)
		clashes_add(&printer->clashes,
			    fitted_texts(printer, flat_row(printer->table, i).node));
	for (size_t i = 0; i < printer->table->rows.n; i++) {
		struct flat_row row = flat_row(printer->table, i);

		print_row_start(printer, row.self, i == 0, out);
		print_row_end(printer, row, out);
	}
	clashes_free(&printer->clashes);
	output_free(&printer->scratch);
	output_free(&printer->percent);
	output_free(&printer->sum);
	output_free(&printer->self);
}

static void print_table(const struct flat_table *table, const struct flat_options *options,
			struct output *out)
{
	const struct measure *measure = table->measure;
	struct flat_printer printer = { table, options,
					.columns = flat_columns_of(table, options) };
	struct graph_view view = {};

	print_unit_title(table->profile, measure, "\n", out);
	if (options->layout == FLAT_GPROF)
		print_flat_title(table->profile, measure, out);
	if (options->layout == FLAT_BSD)
		print_granularity(measure, "accumulated", out);
	if (options->layout == FLAT_BSD && table->profile->options.by == BY_FUNCTION) {
		graph_view_init(&view, table->graph, measure, ORDER_TOTAL);
		vec_each(entry, &view.entries)
			entry->shown = true;
		printer.view = &view;
	}
	flat_print_heading(table, &printer.columns, options, out);
	print_rows(&printer, out);
	if (options->legend)
		print_flat_legend(measure, options->columns, out);
	graph_view_free(&view);
}

void flat_report(const struct profile *profile, const struct flat_options *options,
		 struct output *out)
{
	struct call_graph graph = { .profile = profile };

	if (options->tsv)
		output_printf(out,
			      "percent\tself\ttotal\tsamples\tcalls\truns\tunit\tname\tmodule%s\n",
			      profile->options.breakdown ? "\tleast\tmean\tgreatest\tslowest" : "");
	/* Without arcs, only --spread and BSD's layout need the components. */
	if (profile->edges.n || profile->options.breakdown || options->layout == FLAT_BSD)
		call_graph_init(&graph, profile);
	if (options->caller_weights)
		call_graph_weigh(&graph, options->caller_weights);
	vec_each(measure, &profile->measures) {
		struct flat_table table;

		call_graph_propagate(&graph, measure);
		flat_table_init(&table, &graph, measure, options);
		for (size_t i = 0; options->tsv && i < table.rows.n; i++)
			print_tsv_row(out, &table, flat_row(&table, i));
		if (!options->tsv)
			print_table(&table, options, out);
		flat_table_free(&table);
	}
	call_graph_free(&graph);
}
