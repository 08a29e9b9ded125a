#include "report/flat_columns.h"

#include "base/clip.h"
#include "report/columns.h"

/* gprof's widths. A column widens if its figures need more. */
enum {
	PERCENT_WIDTH = 6,
	FIGURE_WIDTH = 8,
	/* Minor columns are dropped until names have this much, or two fifths of the line. */
	USEFUL_NAME_WIDTH = 20,
};

/* The SI prefix that puts the largest total time per call between 1 and 1000. */
static void choose_per_call_prefix(struct flat_columns *columns, const struct flat_table *table,
				   enum flat_layout layout)
{
	static const char prefixes[] = "TGMK munpfa";
	const char *prefix = prefixes;
	double largest = table->most_per_call * columns->display.per_amount, scale = 1e-12;

	for (; largest > 0 && largest * scale < 1 - 1e-9 && prefix[1]; prefix++)
		scale *= 1000;

	bool milli = layout == FLAT_BSD && columns->display.is_time;

	columns->per_call_scale = milli ? 1000 : scale;
	columns->per_call_prefix = (char)(milli ? 'm' : *prefix);
}

static void add_time_columns(struct flat_columns *columns, const struct flat_table *table,
			     const struct flat_options *options)
{
	size_t *widths = columns->widths;
	size_t time = 1 + MAX(MAX(amount_width(&columns->display, table->measure->sum),
				  columns->display.name.len),
			      FIGURE_WIDTH);
	bool by_total = options->order == ORDER_TOTAL, bsd = options->layout == FLAT_BSD;

	if (table->spreads) {
		widths[by_total ? COLUMN_TOTAL_PERCENT : COLUMN_PERCENT] = PERCENT_WIDTH;
		widths[by_total ? COLUMN_TOTAL : COLUMN_SELF] = time;
		widths[COLUMN_LEAST] = widths[COLUMN_MEAN] = widths[COLUMN_GREATEST] = time;
		return;
	}
	widths[COLUMN_SELF] = time;
	if (table->measure->has_stacks || by_total) {
		widths[COLUMN_PERCENT] = PERCENT_WIDTH;
		widths[COLUMN_CUMULATIVE] = time + 2;
		widths[COLUMN_TOTAL_PERCENT] = PERCENT_WIDTH + 1;
		widths[COLUMN_TOTAL] = time;
	} else {
		widths[COLUMN_PERCENT] = PERCENT_WIDTH - bsd;
		widths[COLUMN_CUMULATIVE] = time + 1 + bsd;
	}
}

static void add_count_columns(struct flat_columns *columns, const struct flat_table *table,
			      const struct flat_options *options)
{
	size_t *widths = columns->widths;
	bool plain = options->layout == FLAT_PLAIN, has_total = widths[COLUMN_TOTAL];

	if (table->spreads)
		return;
	if (plain ? table->most_calls > 0 : !has_total)
		widths[COLUMN_CALLS] = 1 + MAX(count_width(table->most_calls), FIGURE_WIDTH);
	if (widths[COLUMN_CALLS] && (!has_total || table->measure->has_stacks) &&
	    (!plain || table->most_per_call > 0))
		widths[COLUMN_SELF_PER_CALL] = widths[COLUMN_TOTAL_PER_CALL] = 1 + FIGURE_WIDTH;
	if (plain && table->profile->has_blocks)
		widths[COLUMN_RUNS] = 1 + MAX(count_width(table->most_runs), FIGURE_WIDTH);
}

static void add_text_columns(struct flat_columns *columns, const struct flat_table *table,
			     size_t limit)
{
	const struct profile *profile = table->profile;
	bool modules = needs_module_column(profile);
	size_t module = strlen("module"), label = strlen("slowest");

	for (size_t i = 0; (modules || table->spreads) && i < table->rows.n; i++) {
		size_t id = table->rows.v[i].item;

		module = MAX(module,
			     MIN(node_module_name(profile, &profile->nodes.v[id]).len, limit));
		if (table->spreads)
			label = MAX(label, MIN(flat_slowest(table, id).len, limit));
	}
	columns->widths[COLUMN_MODULE] = modules && table->rows.n ? 2 + module : 0;
	columns->widths[COLUMN_SLOWEST] = table->spreads ? 2 + label : 0;
}

/* Where the name starts. */
static size_t used_width(const struct flat_columns *columns)
{
	size_t used = 2;

	for (size_t i = 0; i < FLAT_COLUMNS; i++)
		used += columns->widths[i];
	return used;
}

static void drop_minor_columns(struct flat_columns *columns, const struct flat_table *table,
			       size_t width)
{
	static const enum flat_column minor[] = { COLUMN_CUMULATIVE,	 COLUMN_SELF_PER_CALL,
						  COLUMN_LEAST,		 COLUMN_MODULE,
						  COLUMN_TOTAL_PER_CALL, COLUMN_MEAN,
						  COLUMN_TOTAL,		 COLUMN_SELF };
	size_t longest = strlen("estimated"); /* the heading may need that much */

	vec_each(row, &table->rows) {
		const struct node *node = &table->profile->nodes.v[row->item];

		longest = MAX(longest, node->name.len + node_function(table->profile, node).len);
	}
	for (size_t i = 0; i < ARRAY_SIZE(minor); i++) {
		/* The first two follow from other columns, so they are dropped sooner. */
		size_t wanted = i < 2 ? MAX(MIN(longest, width * 2 / 5), USEFUL_NAME_WIDTH)
				      : MIN(longest, USEFUL_NAME_WIDTH);

		if (used_width(columns) + wanted > width)
			columns->widths[minor[i]] = 0;
	}
}

struct flat_columns flat_columns_of(const struct flat_table *table,
				    const struct flat_options *options)
{
	bool plain = options->layout == FLAT_PLAIN;
	struct flat_columns columns = { .display = display_of_measure(table->measure, plain) };
	size_t width = plain ? options->columns : 0;

	/* A profile of block counts alone has no time. */
	if (!plain || table->measure->samples || table->profile->has_arcs ||
	    !table->profile->has_blocks)
		add_time_columns(&columns, table, options);
	add_count_columns(&columns, table, options);
	add_text_columns(&columns, table, width ? width / 6 : SIZE_MAX);
	choose_per_call_prefix(&columns, table, options->layout);
	if (width)
		drop_minor_columns(&columns, table, width);
	columns.name_width = columns_left(width, used_width(&columns));
	return columns;
}

/* A column's heading. Spaces at the end keep a word where gprof has it. */
struct column_heading {
	const char *top, *bottom; /* UNIT or PER_CALL for those texts */
};

static const char UNIT[] = "", UNIT_AND_SPACE[] = " ", PER_CALL[] = "?s/call";

static const struct column_heading gprof_headings[FLAT_COLUMNS] = {
	[COLUMN_PERCENT] = { "%   ", "time " },
	[COLUMN_CUMULATIVE] = { "cumulative", UNIT_AND_SPACE },
	[COLUMN_SELF] = { "self  ", UNIT },
};

static const struct column_heading spread_headings[FLAT_COLUMNS] = {
	[COLUMN_PERCENT] = { "", "%" },
	[COLUMN_TOTAL_PERCENT] = { "", "%" },
	[COLUMN_SELF] = { "", "all" },
	[COLUMN_TOTAL] = { "", "all" },
};

static const struct column_heading headings[FLAT_COLUMNS] = {
	[COLUMN_PERCENT] = { "%", "self" },
	[COLUMN_CUMULATIVE] = { "cumulative", UNIT },
	[COLUMN_SELF] = { "self", UNIT },
	[COLUMN_TOTAL_PERCENT] = { "%", "total" },
	[COLUMN_TOTAL] = { "total", UNIT },
	[COLUMN_LEAST] = { "", "least" },
	[COLUMN_MEAN] = { "", "mean" },
	[COLUMN_GREATEST] = { "", "greatest" },
	[COLUMN_SLOWEST] = { "", "slowest" },
	[COLUMN_CALLS] = { "", "calls" },
	[COLUMN_SELF_PER_CALL] = { "self  ", PER_CALL },
	[COLUMN_TOTAL_PER_CALL] = { "total ", PER_CALL },
	[COLUMN_RUNS] = { "", "runs" },
	[COLUMN_MODULE] = { "", "module" },
};

static void print_heading_line(const struct flat_columns *columns,
			       const struct column_heading *special, bool top, struct output *out)
{
	struct str unit = columns->display.name;
	struct str symbol = columns->display.scale == SCALE_TIME ? STR("s") : text_head(unit, 1);

	for (enum flat_column i = 0; i < FLAT_COLUMNS; i++) {
		struct column_heading heading = special[i].top ? special[i] : headings[i];
		const char *text = top ? heading.top : heading.bottom;
		int width = (int)columns->widths[i];

		/* BSD's rows have a narrower percentage, under the same heading. */
		if (special == gprof_headings && width && i <= COLUMN_CUMULATIVE)
			width += (int)(PERCENT_WIDTH - columns->widths[COLUMN_PERCENT]) *
				 (i ? -1 : 1);
		if (!width)
			continue;
		if (i == COLUMN_SLOWEST || i == COLUMN_MODULE)
			output_printf(out, "  %-*s", width - 2, text);
		else if (text == UNIT || text == UNIT_AND_SPACE)
			output_printf(out, "%*.*s%s", width - (int)strlen(text), STR_FMT(unit),
				      text);
		else if (text == PER_CALL)
			output_printf(out, "%*c%.*s/call", width - (int)strlen("s/call"),
				      columns->per_call_prefix, STR_FMT(symbol));
		else
			output_printf(out, "%*s", width, text);
	}
}

void flat_print_heading(const struct flat_table *table, const struct flat_columns *columns,
			const struct flat_options *options, struct output *out)
{
	bool has_total = columns->widths[COLUMN_TOTAL_PERCENT];
	const struct column_heading *special = table->spreads ? spread_headings
					       : has_total    ? headings
							      : gprof_headings;
	const char *totals = call_graph_totals_are(table->graph, table->measure);
	bool says_so = totals && options->layout == FLAT_PLAIN &&
		       (has_total || columns->widths[COLUMN_TOTAL_PER_CALL]);

	if (table->spreads)
		output_printf(out, "%s %.*s over %zu labels", has_total ? "Total" : "Self",
			      STR_FMT(columns->display.name), table->profile->parts.keys.n);
	else
		print_heading_line(columns, special, true, out);
	if (says_so && columns->name_width >= strlen("(total is )") + strlen(totals))
		output_printf(out, "  (total is %s)", totals);
	else if (says_so)
		output_printf(out, "  %.*s", (int)columns->name_width, totals);
	else if (special == gprof_headings && options->layout != FLAT_PLAIN)
		output_printf(out, "  %8s", "");
	output_char(out, '\n');
	print_heading_line(columns, special, false, out);
	output_str(out, special == gprof_headings && options->layout != FLAT_PLAIN
				? STR("  name    \n")
				: STR("  name\n"));
}
