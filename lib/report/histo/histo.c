#include "report/histo/histo.h"

#include "report/histo/rows.h"
#include "report/ticks.h"
#include "report/titles.h"

enum {
	TICKS_WIDTH = 10,
	CUT_OFF_COLUMNS = 64, /* a narrower report leaves the cut-off out of its first line */
	TICKS_REMARK_COLUMNS = 80,
};

struct histo {
	const struct profile *profile;
	const struct histo_options *options;
	struct histo_rows rows;
	struct bar_style style;
	struct bar idle, user, system;
	VEC(const struct histo_module *) modules; /* of the system, largest first */
	bool has_ticks;
	struct str remainder; /* the name of the row for what is under the cut-off */
	struct arena arena;
};

/* A table that is being filled, with what fell under its cut-off. */
struct table_builder {
	struct bar_table table;
	struct bar unknown, rest;
};

static bool is_shown(const struct histo *report, const struct bar *bar, const struct bar *sum)
{
	return reaches_percent(bar->amount, sum->amount, report->options->min_percent);
}

static void add_bar(const struct histo *report, struct table_builder *builder, struct bar bar,
		    bool is_top)
{
	if (is_top && is_shown(report, &bar, &builder->table.sum)) {
		vec_add(&builder->table.bars, bar);
	} else if (str_eq(bar.name, UNKNOWN_FUNCTION) && !report->options->map) {
		builder->unknown.place = builder->unknown.samples ? STR("") : bar.place;
		bar_add(&builder->unknown, &bar);
	} else {
		bar_add(&builder->rest, &bar);
	}
}

static void print_table(const struct histo *report, struct table_builder *builder)
{
	struct bar_table *table = &builder->table;

	builder->unknown.name = UNKNOWN_FUNCTION;
	builder->rest.name = report->remainder;
	if (builder->unknown.samples)
		vec_add(&table->bars, builder->unknown);
	if (report->options->min_percent > 0 || builder->rest.samples)
		vec_add(&table->bars, builder->rest);
	table->full = report->options->by_name ? 0 : table->sum.amount;
	vec_each(bar, &table->bars)
		table->full = MAX(table->full, bar->amount);
	output_char(report->style.out, '\n');
	bars_print(&report->style, table);
	vec_free(&table->bars);
}

static void print_ticks_line(const struct histo *report, const char *name, const struct bar *ticks,
			     const char *remark)
{
	amount_t all = report->idle.amount + report->user.amount + report->system.amount;
	size_t width = MAX(TICKS_WIDTH, report->style.figure_width - 1);
	struct output *out = report->style.out;

	output_printf(out, "%*s ", report->style.columns < CUT_OFF_COLUMNS ? 21 : 23, name);
	if (ticks) {
		bars_print_figure(&report->style, ticks, width);
		output_printf(out, " (%3.0f%%)", percent_of(ticks->amount, all));
	} else {
		output_repeat(out, '-', width);
		output_str(out, STR("  ----"));
	}
	if (remark && report->style.columns >= TICKS_REMARK_COLUMNS + width - TICKS_WIDTH)
		output_printf(out, "%*s%s", ticks ? 10 : 11, "", remark);
	output_char(out, '\n');
}

static void print_ticks(const struct histo *report)
{
	struct bar all = report->system;

	bar_add(&all, &report->user);
	bar_add(&all, &report->idle);
	output_char(report->style.out, '\n');
	print_ticks_line(report, "System process ticks:", &report->system, nullptr);
	print_ticks_line(report, "User process ticks:", &report->user, "Details of system process");
	print_ticks_line(report, "Idle time ticks:", &report->idle, "samples, aggregated and");
	print_ticks_line(report, "", nullptr, "per process, are below.");
	print_ticks_line(report, "Total ticks:", &all, nullptr);
}

/* Whether rows need their module beside them, and each module a table of its own. */
static bool tells_modules_apart(const struct histo *report)
{
	return report->profile->options.by != BY_MODULE &&
	       (report->has_ticks || report->modules.n > 1);
}

static void print_overall(const struct histo *report)
{
	bool placed = tells_modules_apart(report);
	struct output remark = {};
	struct bar_style in_remark = report->style;
	struct table_builder builder = { .table.sum = report->system };

	in_remark.out = &remark;
	bars_print_figure(&in_remark, &report->system, 0);
	output_printf(&remark, " %.*s", STR_FMT(report->style.display.name));
	builder.table.title = report->has_ticks ? STR("Total system process time") : STR("Total");
	builder.table.remark = output_bytes(&remark);
	builder.table.sum.name = STR("total");
	vec_each(row, &report->rows.rows) {
		const struct histo_module *module = &report->rows.modules.v[row->node->module];
		struct bar bar = row->bar;

		bar.place = placed ? module->sum.name : STR("");
		if (!module->is_ticks)
			add_bar(report, &builder, bar, row->is_top);
	}
	print_table(report, &builder);
	output_free(&remark);
}

static struct str share_remark(struct histo *report, const struct bar *part)
{
	return arena_printf(&report->arena, "%.1f%% of %s %.*s",
			    percent_of(part->amount, report->system.amount),
			    report->has_ticks ? "system process" : "all",
			    STR_FMT(report->style.display.name));
}

static struct str cut_off_text(struct histo *report)
{
	return arena_printf(&report->arena, "<%3g%%", report->options->min_percent);
}

static void print_modules(struct histo *report)
{
	struct bar hidden = {};

	vec_each(each, &report->modules) {
		const struct histo_module *module = *each;
		struct table_builder builder = { .table = { .sum = module->sum,
							    .title = module->sum.name } };

		if (!module->rows.n)
			continue;
		if (!is_shown(report, &module->sum, &report->system)) {
			bar_add(&hidden, &module->sum);
			continue;
		}
		builder.table.remark = share_remark(report, &module->sum);
		vec_each(row, &module->rows)
			add_bar(report, &builder, (*row)->bar, (*row)->is_top);
		print_table(report, &builder);
	}
	if (!hidden.samples)
		return;
	output_char(report->style.out, '\n');
	bars_print_heading(&report->style,
			   arena_printf(&report->arena, "%s %.*s (not shown)",
					report->has_ticks ? "processes" : "modules",
					STR_FMT(cut_off_text(report))),
			   share_remark(report, &hidden));
}

static int by_size(const void *left, const void *right)
{
	const struct histo_module *a = *(const struct histo_module *const *)left;
	const struct histo_module *b = *(const struct histo_module *const *)right;
	int order = COMPARE(b->sum.amount, a->sum.amount);

	return order ? order : str_cmp(a->path, b->path);
}

static void sort_modules(struct histo *report)
{
	vec_each(module, &report->rows.modules) {
		if (module->is_ticks) {
			report->has_ticks |= module->sum.samples > 0;
			bar_add(str_eq(module->path, IDLE_TICKS) ? &report->idle : &report->user,
				&module->sum);
		} else if (module->sum.samples) {
			bar_add(&report->system, &module->sum);
			vec_add(&report->modules, module);
		}
	}
	vec_sort(&report->modules, by_size);
}

static void print_report(struct histo *report)
{
	static const char *const rows[] = {
		[BY_FUNCTION] = " and functions", [BY_LINE] = " and lines",
		[BY_FILE] = " and files",	  [BY_MODULE] = "",
		[BY_ADDRESS] = " and addresses",
	};
	const struct histo_options *options = report->options;
	enum grouping by = report->profile->options.by;

	report->remainder = options->top ? STR("others") : cut_off_text(report);
	if (by == BY_LABEL)
		output_printf(report->style.out, "Showing the label %.*s",
			      STR_BRIEF(report->profile->options.by_key));
	else
		output_printf(report->style.out, "Showing %s%s",
			      report->has_ticks ? "processes" : "modules", rows[by]);
	if (options->min_percent > 0 && report->style.columns >= CUT_OFF_COLUMNS)
		output_printf(report->style.out, " using at least %3g%% time",
			      options->min_percent);
	output_str(report->style.out, STR(".\n"));
	if (report->has_ticks)
		print_ticks(report);
	if (!options->map)
		print_overall(report);
	if (options->map || tells_modules_apart(report))
		print_modules(report);
}

static void print_tsv_row(const struct histo *report, const struct measure *measure,
			  const struct histo_row *row)
{
	struct output *out = report->style.out;

	field_percent(out, row->bar.amount, measure->sum, '\t');
	field_amount(out, row->bar.amount, '\t');
	field_samples(out, measure, row->bar.samples, '\t');
	field_text(out, measure->unit.name, '\t');
	field_text(out, row->node->name, '\t');
	field_text(out, node_module(report->profile, row->node), '\n');
}

void histo_report(const struct profile *profile, const struct histo_options *options,
		  struct output *out)
{
	if (options->tsv)
		output_str(out, STR("percent\tself\tsamples\tunit\tname\tmodule\n"));
	vec_each(measure, &profile->measures) {
		struct histo report = { profile, options,
					.style = bar_style_of(measure, options->columns, out) };

		report.style.full_names = profile->options.full_names;
		histo_rows_init(&report.rows, profile, measure, options);
		sort_modules(&report);
		if (options->tsv) {
			vec_each(row, &report.rows.rows) {
				if (row->is_top)
					print_tsv_row(&report, measure, row);
			}
		} else {
			print_unit_title(profile, measure, "\n", out);
			print_report(&report);
		}
		vec_free(&report.modules);
		arena_free(&report.arena);
		histo_rows_free(&report.rows);
	}
}
