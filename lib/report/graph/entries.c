/* The entries in gprof's layout and in BSD's. */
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
	/* Enough for all that precedes a name, and for put_spaces() to overshoot. */
	LINE_ROOM = 8 * NUMBER_MAX,
};

#define RULE "-----------------------------------------------\n"

struct layout {
	const struct graph_view *view;
	struct display display;
	unsigned decimals;
	size_t self_width, children_width;
	bool bsd;
	bool counts_samples; /* stacks count no calls, so their samples fill that column */
};

static char *put_time(const struct layout *layout, char *to, amount_t amount, size_t width)
{
	double value = displayed(&layout->display, amount);
	char text[NUMBER_MAX];

	*to++ = ' ';
	/* Nearly all the times of a large graph. */
	if (value < 0.0049 && layout->decimals == 2)
		return put_aligned(to, STR("0.00"), width);
	return put_aligned(to, str_between(text, put_number(text, value, layout->decimals)), width);
}

static char *put_times(const struct layout *layout, char *to, amount_t self, amount_t children)
{
	return put_time(layout, put_time(layout, to, self, layout->self_width), children,
			layout->children_width);
}

/* The margin and the columns of time, all blank. */
static char *put_no_times(const struct layout *layout, char *to)
{
	return put_spaces(to, MARGIN + 2 + layout->self_width + layout->children_width);
}

/* "@left/@right" or the like, lined up on @joint. A space for @joint leaves out @right. */
static char *put_counts(char *to, count_t left, char joint, count_t right)
{
	char text[NUMBER_MAX];

	*to++ = ' ';
	to = put_aligned(to, str_between(text, put_count(text, left)), COUNT_COLUMN);
	*to++ = joint;

	char *end = to + COUNT_COLUMN;

	to = joint == ' ' ? to : put_count(to, right);
	put_spaces(to, COUNT_COLUMN);
	return MAX(to, end);
}

static char *put_own_counts(char *to, const struct graph_figures *figures)
{
	return put_counts(to, figures->calls, figures->own_calls ? '+' : ' ', figures->own_calls);
}

static count_t samples_worth(const struct measure *measure, amount_t amount)
{
	return count_of(
		count_whole(part_of(measure->samples, amount, measure->sum) + COUNT_ONE / 2));
}

static void end_line(const struct layout *layout, char *to, size_t indent, size_t entry,
		     struct output *out)
{
	output_commit(out, put_spaces(to, 1 + indent));
	graph_cite(layout->view, &layout->view->entries.v[entry], out);
	output_char(out, '\n');
}

static void print_arc(const struct layout *layout, const struct graph_arc *arc, size_t callee,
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
			: put_times(layout, put_spaces(to, MARGIN), arc->self, arc->children);
	end_line(layout, put_counts(to, calls, arc->inner ? ' ' : '/', all), INDENT, arc->other,
		 out);
}

static void print_primary(const struct layout *layout, size_t entry, struct output *out)
{
	const struct graph_view *view = layout->view;
	struct graph_figures figures = graph_figures(view, &view->entries.v[entry]);
	amount_t total = figures.self + figures.children;
	char *start = output_reserve(out, LINE_ROOM), *to = start, text[NUMBER_MAX];

	*to++ = '[';
	to = put_decimal(to, entry + 1);
	to = put_str(to, STR("] "));
	to = put_aligned(
		to, str_between(text, put_number(text, percent_of(total, view->measure->sum), 1)),
		MARGIN - MIN((size_t)(to - start), MARGIN));
	to = put_times(layout, to, figures.self, figures.children);
	if (layout->counts_samples)
		figures.calls = samples_worth(view->measure, total);
	if (figures.calls || figures.own_calls || view->entries.v[entry].is_cycle)
		to = put_own_counts(to, &figures);
	else
		to = put_spaces(to, 2 + 2 * COUNT_COLUMN);
	end_line(layout, to, 0, entry, out);
}

static void print_function(const struct layout *layout, size_t entry, struct graph_arcs *arcs,
			   struct output *out)
{
	graph_arcs(layout->view, entry, CALLERS, arcs);
	if (!arcs->list.n) {
		char *to = put_no_times(layout, output_reserve(out, LINE_ROOM));

		output_commit(out, put_spaces(to, 3 + 2 * COUNT_COLUMN + INDENT));
		output_str(out, STR("<spontaneous>\n"));
	}
	for (size_t i = arcs->list.n; i--;)
		print_arc(layout, graph_arc_at(arcs, i), entry, out);
	print_primary(layout, entry, out);
	graph_arcs(layout->view, entry, CALLEES, arcs);
	for (size_t i = 0; i < arcs->list.n; i++)
		print_arc(layout, graph_arc_at(arcs, i), graph_arc_at(arcs, i)->other, out);
}

static void print_cycle(const struct layout *layout, size_t entry, struct graph_arcs *arcs,
			struct output *out)
{
	const struct graph_view *view = layout->view;

	print_primary(layout, entry, out);
	graph_members(view, entry, arcs);
	for (size_t i = 0; i < arcs->list.n; i++) {
		uint32_t member = graph_arc_at(arcs, i)->other;
		struct graph_figures figures = graph_figures(view, &view->entries.v[member]);
		char *to = put_spaces(output_reserve(out, LINE_ROOM), MARGIN);

		to = put_times(layout, to, figures.self, figures.children);
		end_line(layout, put_own_counts(to, &figures), INDENT, member, out);
	}
}

static void print_entry(const void *context, size_t entry, struct graph_arcs *arcs,
			struct output *out)
{
	const struct layout *layout = context;

	if (layout->view->entries.v[entry].is_cycle)
		print_cycle(layout, entry, arcs, out);
	else
		print_function(layout, entry, arcs, out);
	output_str(out, layout->bsd ? STR("\n" RULE "\n") : STR(RULE));
}

static void print_heading(const struct layout *layout, struct output *out)
{
	int self = (int)layout->self_width, children = (int)layout->children_width;
	int blank = MARGIN + 2 + self + children;

	print_granularity(layout->view->measure, "propagated", out);
	if (layout->counts_samples)
		output_str(out,
			   STR("Times are measured in stacks, and \"called\" counts samples.\n\n"));
	if (!layout->bsd) {
		output_printf(out, "index %% time %*s %*s    called     name\n", self, "self",
			      children + 2, "children");
		return;
	}
	output_printf(out, "%*s  called/total       parents \n", blank, "");
	output_printf(out, "index  %%time %*s %*s  called+self    name    \tindex\n", self, "self",
		      children, "descendants");
	output_printf(out, "%*s  called/total       children\n\n", blank, "");
}

void graph_print_entries(const struct graph_view *view, const struct graph_options *options,
			 struct output *out)
{
	bool bsd = options->layout == GRAPH_BSD;
	const struct measure *measure = view->measure;
	struct layout layout = {
		.view = view,
		.display = display_of(measure->unit.name),
		/* Programs that read this layout look for a decimal point. */
		.decimals = MAX(decimals_of(measure), 2),
		.bsd = bsd,
		.counts_samples = measure->has_stacks && !view->profile->has_calls,
	};
	size_t width = number_width(displayed(&layout.display, measure->sum), layout.decimals);

	layout.self_width = MAX(width, TIME_COLUMN);
	layout.children_width = MAX(width, bsd ? BSD_CHILDREN_COLUMN : TIME_COLUMN);
	if (!bsd)
		output_str(out, options->legend
					? STR("\t\t     Call graph (explanation follows)\n\n")
					: STR("\t\t\tCall graph\n\n"));
	print_heading(&layout, out);
	graph_print_batches(view, print_entry, &layout, out);
	if (options->legend)
		print_graph_legend(measure, out);
}
