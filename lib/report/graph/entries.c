/* The entries in gprof's layout and in BSD's. */
#include "base/clip.h"
#include "report/columns.h"
#include "report/figures.h"
#include "report/graph/batches.h"
#include "report/graph/layouts.h"
#include "report/titles.h"

/* gprof's columns. Those of time widen if the total needs it; a long count pushes its line out. */
enum {
	MARGIN = 12, /* index and percentage */
	TIME_COLUMN = 7,
	BSD_CHILDREN_COLUMN = 11,
	COUNT_COLUMN = 7,
	INDENT = 4,
	/* A narrower terminal gets no counts, which would leave no room for names. */
	COLUMNS_FOR_COUNTS = 80,
	/* A narrower one gets a percentage on each line, in place of two times. */
	COLUMNS_FOR_TIMES = 60,
	/* Enough for all that precedes a name, and for put_spaces() to overshoot. */
	LINE_ROOM = 8 * NUMBER_MAX,
};

#define RULE "-----------------------------------------------\n"

struct entry_layout {
	const struct graph_view *view;
	struct display display;
	size_t self_width, children_width;
	size_t columns;
	bool bsd;
	bool has_times;	     /* the "self" and "children" columns are there */
	bool has_counts;     /* the "called" column is there */
	bool counts_samples; /* stacks count no calls, so their samples fill that column */
};

static char *put_time(const struct entry_layout *layout, char *to, amount_t amount, size_t width)
{
	char text[NUMBER_MAX];

	*to++ = ' ';
	/* In a large graph, nearly all times round to 0. */
	if (layout->display.decimals == 2 && !layout->display.scale &&
	    displayed(&layout->display, amount) < 0.0049)
		return put_aligned(to, STR("0.00"), width);
	return put_aligned(to, str_between(text, put_amount(text, &layout->display, amount)),
			   width);
}

static char *put_times(const struct entry_layout *layout, char *to, amount_t self,
		       amount_t children)
{
	if (!layout->has_times)
		return to;
	return put_time(layout, put_time(layout, to, self, layout->self_width), children,
			layout->children_width);
}

/* The share of @amount in the whole, at the right of @width. */
static char *put_percent(const struct entry_layout *layout, char *to, amount_t amount, size_t width)
{
	char text[NUMBER_MAX];

	return put_aligned(
		to,
		str_between(text,
			    put_number(text, percent_of(amount, layout->view->measure->sum), 1)),
		width);
}

/* The margin and the columns of time, for a line other than the primary one. */
static char *put_secondary_times(const struct entry_layout *layout, char *to, amount_t self,
				 amount_t children)
{
	return layout->has_times ? put_times(layout, put_spaces(to, MARGIN), self, children)
				 : put_percent(layout, to, self + children, MARGIN);
}

/* The same, all blank. */
static char *put_no_times(const struct entry_layout *layout, char *to)
{
	return put_spaces(
		to,
		MARGIN + (layout->has_times ? 2 + layout->self_width + layout->children_width : 0));
}

/* "@left/@right" or the like, lined up on @joint. A space for @joint leaves out @right. */
static char *put_counts(const struct entry_layout *layout, char *to, count_t left, char joint,
			count_t right)
{
	char text[NUMBER_MAX];

	if (!layout->has_counts)
		return to;
	*to++ = ' ';
	to = put_aligned(to, str_between(text, put_count(text, left)), COUNT_COLUMN);
	*to++ = joint;

	char *end = to + COUNT_COLUMN;

	to = joint == ' ' ? to : put_count(to, right);
	put_spaces(to, COUNT_COLUMN);
	return MAX(to, end);
}

static char *put_no_counts(const struct entry_layout *layout, char *to)
{
	return put_spaces(to, layout->has_counts ? 2 + 2 * COUNT_COLUMN : 0);
}

static char *put_own_counts(const struct entry_layout *layout, char *to,
			    const struct graph_figures *figures)
{
	return put_counts(layout, to, figures->calls, figures->own_calls ? '+' : ' ',
			  figures->own_calls);
}

static count_t samples_worth(const struct measure *measure, amount_t amount)
{
	return count_of(
		count_whole(part_of(measure->samples, amount, measure->sum) + COUNT_ONE / 2));
}

/* Finish the line that has been written into reserved room up to @to. */
static void end_line(const struct entry_layout *layout, char *to, size_t indent, size_t entry,
		     struct output *out)
{
	const char *start = out->buffer.v + out->buffer.n;

	to = put_spaces(to, 1 + indent);
	output_commit(out, to);
	graph_cite(layout->view, &layout->view->entries.v[entry],
		   columns_left(layout->columns, (size_t)(to - start)), out);
	output_char(out, '\n');
}

static void print_arc(const struct entry_layout *layout, const struct graph_arc *arc, size_t callee,
		      struct output *out)
{
	const struct graph_view *view = layout->view;
	char *to = output_reserve(out, LINE_ROOM);
	count_t calls = arc->calls, all = arc->all_calls;

	if (layout->counts_samples) {
		calls = samples_worth(view->measure, arc->self + arc->children);
		all = samples_worth(view->measure, call_graph_total(view->graph, view->measure,
								    view->entries.v[callee].id));
	}
	to = arc->inner ? put_no_times(layout, to)
			: put_secondary_times(layout, to, arc->self, arc->children);
	end_line(layout, put_counts(layout, to, calls, arc->inner ? ' ' : '/', all), INDENT,
		 arc->other, out);
}

static void print_primary(const struct entry_layout *layout, size_t entry, struct output *out)
{
	const struct graph_view *view = layout->view;
	struct graph_figures figures = graph_figures(view, &view->entries.v[entry]);
	amount_t total = figures.self + figures.children;
	char *start = output_reserve(out, LINE_ROOM), *to = start;

	*to++ = '[';
	to = put_decimal(to, entry + 1);
	to = put_str(to, STR("] "));
	to = put_percent(layout, to, total, MARGIN - MIN((size_t)(to - start), MARGIN));
	to = put_times(layout, to, figures.self, figures.children);
	if (layout->counts_samples)
		figures.calls = samples_worth(view->measure, total);
	if (figures.calls || figures.own_calls || view->entries.v[entry].is_cycle)
		to = put_own_counts(layout, to, &figures);
	else
		to = put_no_counts(layout, to);
	end_line(layout, to, 0, entry, out);
}

static void print_function(const struct entry_layout *layout, size_t entry, struct graph_arcs *arcs,
			   struct output *out)
{
	graph_arcs(layout->view, entry, CALLERS, arcs);
	if (!arcs->list.n) {
		char *to = put_no_times(layout, output_reserve(out, LINE_ROOM));

		output_commit(out, put_spaces(put_no_counts(layout, to), 1 + INDENT));
		output_str(out, STR("<spontaneous>\n"));
	}
	for (size_t i = arcs->list.n; i--;)
		print_arc(layout, graph_arc_at(arcs, i), entry, out);
	print_primary(layout, entry, out);
	graph_arcs(layout->view, entry, CALLEES, arcs);
	for (size_t i = 0; i < arcs->list.n; i++)
		print_arc(layout, graph_arc_at(arcs, i), graph_arc_at(arcs, i)->other, out);
}

static void print_cycle(const struct entry_layout *layout, size_t entry, struct graph_arcs *arcs,
			struct output *out)
{
	const struct graph_view *view = layout->view;

	print_primary(layout, entry, out);
	graph_members(view, entry, arcs);
	for (size_t i = 0; i < arcs->list.n; i++) {
		uint32_t member = graph_arc_at(arcs, i)->other;
		struct graph_figures figures = graph_figures(view, &view->entries.v[member]);
		char *to = put_secondary_times(layout, output_reserve(out, LINE_ROOM), figures.self,
					       figures.children);

		end_line(layout, put_own_counts(layout, to, &figures), INDENT, member, out);
	}
}

static void print_entry(const void *context, size_t entry, struct graph_arcs *arcs,
			struct output *out)
{
	const struct entry_layout *layout = context;

	if (layout->view->entries.v[entry].is_cycle)
		print_cycle(layout, entry, arcs, out);
	else
		print_function(layout, entry, arcs, out);

	struct str rule = layout->bsd ? STR("\n" RULE "\n") : STR(RULE);

	output_str(out, layout->has_times ? rule : text_tail(rule, layout->columns + 1));
}

static void print_plain_title(const struct entry_layout *layout, struct output *out)
{
	const struct measure *measure = layout->view->measure;
	const char *totals = call_graph_totals_are(layout->view->graph, measure);
	char sum[NUMBER_MAX];

	if (layout->has_times)
		output_str(out, totals ? STR("\t\t") : STR("\t\t\t"));
	output_printf(out, totals ? "Call graph (totals are %s)\n\n" : "Call graph\n\n", totals);
	if (measure_has_bins(measure) &&
	    (!layout->columns || layout->columns >= COLUMNS_FOR_COUNTS)) {
		print_granularity(measure, "propagated", out);
		return;
	}
	output_printf(out, "\nIn all: %.*s %.*s.%s\n\n",
		      STR_FMT(str_between(sum, put_amount(sum, &layout->display, measure->sum))),
		      STR_FMT(layout->display.name),
		      layout->counts_samples && layout->has_counts ? " \"called\" counts samples."
								   : "");
}

static void print_gprof_title(const struct entry_layout *layout, bool legend, struct output *out)
{
	if (!layout->bsd)
		output_str(out, legend ? STR("\t\t     Call graph (explanation follows)\n\n")
				       : STR("\t\t\tCall graph\n\n"));
	print_granularity(layout->view->measure, "propagated", out);
	if (layout->counts_samples)
		output_str(out,
			   STR("Times are measured in stacks, and \"called\" counts samples.\n\n"));
}

static void print_heading(const struct entry_layout *layout, struct output *out)
{
	int self = (int)layout->self_width, children = (int)layout->children_width;
	int blank = MARGIN + 2 + self + children;

	if (!layout->has_times) {
		output_str(out, STR("index % time name\n"));
		return;
	}
	if (!layout->bsd) {
		output_printf(out, "index %% time %*s %*s%sname\n", self, "self", children + 2,
			      "children", layout->has_counts ? "    called     " : " ");
		return;
	}
	output_printf(out, "%*s  called/total       parents \n", blank, "");
	output_printf(out, "index  %%time %*s %*s  called+self    name    \tindex\n", self, "self",
		      children, "descendants");
	output_printf(out, "%*s  called/total       children\n\n", blank, "");
}

/* The plain layout has the "called" column only if there is something to count, and room. */
static bool has_counts(const struct graph_view *view, size_t columns)
{
	const struct measure *measure = view->measure;

	if (columns && columns < COLUMNS_FOR_COUNTS)
		return false;
	return view->profile->has_arcs ||
	       (measure->has_stacks && unit_has_sample_count(&measure->unit));
}

void graph_print_entries(const struct graph_view *view, const struct graph_options *options,
			 struct output *out)
{
	bool plain = options->layout == GRAPH_PLAIN;
	const struct measure *measure = view->measure;
	struct entry_layout layout = {
		.view = view,
		.display = display_of_measure(measure, plain),
		.columns = plain ? options->columns : 0,
		.bsd = options->layout == GRAPH_BSD,
		.has_times = !plain || !options->columns || options->columns >= COLUMNS_FOR_TIMES,
		.has_counts = !plain || has_counts(view, options->columns),
		.counts_samples = measure->has_stacks && !view->profile->has_calls,
	};

	/* Programs that read this layout look for a decimal point. */
	layout.display.decimals = MAX(layout.display.decimals, 2);

	size_t width = amount_width(&layout.display, measure->sum);

	layout.self_width = MAX(width, TIME_COLUMN);
	layout.children_width = MAX(width, layout.bsd ? BSD_CHILDREN_COLUMN : TIME_COLUMN);
	if (plain)
		print_plain_title(&layout, out);
	else
		print_gprof_title(&layout, options->legend, out);
	print_heading(&layout, out);
	graph_print_batches(view, print_entry, &layout, out);
	if (options->legend)
		print_graph_legend(measure, layout.has_times, layout.has_counts, layout.columns,
				   out);
}
