/* The graph for Graphviz. */
#include <math.h>

#include "base/clip.h"
#include "name/shorten.h"
#include "report/clashes.h"
#include "report/figures.h"
#include "report/graph/layouts.h"
#include "report/markup.h"

enum {
	LABEL_COLUMNS = 40,
	SHORT_LABEL = 2 * LABEL_COLUMNS,
	LONG_LABEL = 2 * NAME_LIMIT, /* enough for any bounded name, with its hash and marks */
	/* At least this many arcs are drawn besides the heaviest into each function. */
	FEWEST_MORE_EDGES = 40,
	LONGEST_DETOUR = 64,
	/* More callees than this do not fit side by side. */
	WIDEST_ROW = 12,
};

struct drawn_edge {
	struct graph_arc arc; /* to its caller */
	uint32_t callee;
	bool heaviest;
};

struct drawing {
	const struct graph_view *view;
	struct output *out;
	struct display display;
	struct output scratch;
	struct clashes short_names;
	uint32_t *heaviest_caller; /* by entry: its entry plus one; 0 until it is needed */
	uint32_t *dependents; /* by entry: how many functions have it as their heaviest caller */
};

/* How much of @text goes on the first line. Lines break between words if they can. */
static size_t line_length(struct str text)
{
	struct str head = text_head(text, LABEL_COLUMNS);
	size_t between_words = 0, inside_name = 0;

	if (head.len == text.len)
		return text.len;
	for (size_t end = 1; end <= head.len; end++) {
		char last = text.p[end - 1], next = text.p[end];

		if (last == ' ' || last == '/' || (last == ':' && next != ':') || next == '(' ||
		    next == '<')
			between_words = end;
		else if ((last == '_' && next != '_') || (last == '.' && next != '.'))
			inside_name = end;
	}
	return between_words ? between_words : inside_name ? inside_name : head.len;
}

/* Graphviz reads entities and backslashes in a label, so both are escaped. */
static void print_label_text(struct output *out, struct str text)
{
	while (text.len) {
		struct str line = { text.p, line_length(text) };

		text = str_from(text, line.len);
		for (const char *slash; (slash = memchr(line.p, '\\', line.len));) {
			markup_text(out, str_between(line.p, slash));
			output_str(out, STR("\\\\"));
			line = str_from(line, (size_t)(slash + 1 - line.p));
		}
		markup_text(out, line);
		output_str(out, text.len ? STR("\\n") : STR(""));
	}
}

static struct str short_name(struct drawing *drawing, const struct graph_entry *entry)
{
	if (drawing->view->profile->options.full_names)
		return entry->name;
	return name_fit(entry->name, SHORT_LABEL, &drawing->scratch);
}

/* Functions whose short names are equal, such as a template's instances, get longer ones. */
static void print_name(struct drawing *drawing, const struct graph_entry *entry)
{
	struct str name = short_name(drawing, entry);

	if (clashes_has(&drawing->short_names, name))
		name = name_fit(entry->name, LONG_LABEL, &drawing->scratch);
	print_label_text(drawing->out, name);
}

static double percent(const struct drawing *drawing, amount_t amount)
{
	return percent_of(amount, drawing->view->measure->sum);
}

/* From 0 to 1. The square root spreads out the many small shares. */
static double heat(const struct drawing *drawing, amount_t amount)
{
	return sqrt(percent(drawing, amount) / 100);
}

/* Grey, through amber, to red. It is pale enough for black text unless it is for a @line. */
static void print_colour(struct drawing *drawing, const char *attribute, double level, bool line)
{
	output_printf(drawing->out, ", %s=\"%.3f %.3f %.3f\"", attribute, 0.14 * (1 - level),
		      line ? MIN(2 * level, 1) : 0.03 + 0.6 * level,
		      line ? 0.55 + 0.2 * level : 0.98);
}

static void print_calls(struct drawing *drawing, count_t calls, const char *before)
{
	if (!calls)
		return;
	output_str(drawing->out, str_of(before));
	column_count(drawing->out, calls, 0);
	output_str(drawing->out, STR("&#215;"));
}

static void print_node(struct drawing *drawing, size_t index)
{
	const struct graph_entry *entry = &drawing->view->entries.v[index];
	struct graph_figures figures = graph_figures(drawing->view, entry);
	amount_t total = figures.self + figures.children;
	struct output *out = drawing->out;

	output_printf(out, "\tn%zu [label=\"", index + 1);
	print_name(drawing, entry);
	if (entry->cycle)
		output_printf(out, "\\n(cycle %u)", entry->cycle);
	if (drawing->view->measure->sum)
		output_printf(out, "\\n%.1f%% (self %.1f%%)", percent(drawing, total),
			      percent(drawing, figures.self));
	print_calls(drawing, figures.calls, "\\n");
	output_printf(out, "\", fontsize=%.0f", 11 + 14 * heat(drawing, figures.self));
	print_colour(drawing, "fillcolor", heat(drawing, total), false);
	print_colour(drawing, "color", heat(drawing, total), true);
	output_str(out, STR("];\n"));
}

static void print_edge(struct drawing *drawing, const struct drawn_edge *edge)
{
	amount_t total = edge->arc.self + edge->arc.children;
	struct output *out = drawing->out;

	output_printf(out, "\tn%u -> n%u [label=\"", edge->arc.other + 1, edge->callee + 1);
	if (total)
		output_printf(out, " %.1f%%", percent(drawing, total));
	print_calls(drawing, edge->arc.calls, total ? "\\n " : " ");
	output_printf(out, "\", penwidth=%.2f, weight=%.0f", 0.8 + 4 * heat(drawing, total),
		      1 + percent(drawing, total));
	print_colour(drawing, "color", heat(drawing, total), true);
	output_str(out, total || edge->arc.calls ? STR("];\n") : STR(", style=dashed];\n"));
}

/* An arc inside a cycle carries no time, but it leads to its callee's. */
static amount_t importance(const struct graph_view *view, const struct drawn_edge *edge)
{
	if (edge->arc.inner && !edge->arc.self && !edge->arc.children)
		return call_graph_total(view->graph, view->measure,
					view->entries.v[edge->callee].id);
	return edge->arc.self + edge->arc.children;
}

/* @callee's callers are all hidden. Join it to the first shown one up its heaviest path. */
static void print_detour(struct drawing *drawing, uint32_t callee, struct graph_arcs *arcs)
{
	const struct graph_view *view = drawing->view;
	uint32_t *heaviest = drawing->heaviest_caller;

	for (uint32_t at = callee, steps = 0; steps < LONGEST_DETOUR; steps++) {
		if (!heaviest[at]) {
			graph_arcs(view, at, CALLERS, arcs);
			heaviest[at] = 1 + (arcs->list.n ? graph_arc_at(arcs, 0)->other : at);
		}
		at = heaviest[at] - 1;
		if (at != callee && view->entries.v[at].shown) {
			output_printf(drawing->out, "\tn%u -> n%u [style=dotted];\n", at + 1,
				      callee + 1);
			drawing->dependents[at]++;
			return;
		}
	}
}

/* Draw the heaviest arc into each function, and @more others. Returns how many were left out. */
static size_t print_edges(struct drawing *drawing, size_t more)
{
	const struct graph_view *view = drawing->view;
	VEC(struct drawn_edge) edges = {};
	VEC(struct keyed) order = {};
	struct graph_arcs arcs = {};
	size_t left_out = 0;

	for (uint32_t callee = 0; callee < view->entries.n; callee++) {
		if (!view->entries.v[callee].shown)
			continue;

		size_t first = edges.n;

		graph_arcs(view, callee, CALLERS, &arcs);
		for (size_t i = 0; i < arcs.list.n; i++) {
			struct drawn_edge edge = { *graph_arc_at(&arcs, i), callee,
						   edges.n == first };

			if (!view->entries.v[edge.arc.other].shown)
				continue;
			vec_add(&order,
				(struct keyed){ falling(importance(view, &edge)), edges.n });
			vec_add(&edges, edge);
			drawing->dependents[edge.arc.other] += edge.heaviest;
		}
		if (edges.n == first || edges.v[first].arc.other == callee)
			print_detour(drawing, callee, &arcs);
	}
	sort_keyed(order.v, order.n);
	vec_each(next, &order) {
		const struct drawn_edge *edge = &edges.v[next->item];

		if (edge->heaviest || more)
			print_edge(drawing, edge);
		else
			left_out++;
		more -= !edge->heaviest && more;
	}
	graph_arcs_free(&arcs);
	vec_free(&order);
	vec_free(&edges);
	return left_out;
}

static void print_caption(struct drawing *drawing, size_t nodes, size_t left_out)
{
	const struct graph_view *view = drawing->view;
	const char *totals = call_graph_totals_are(view->graph, view->measure);
	struct output *out = drawing->out;

	output_str(out, STR("\tlabel=\""));
	column_amount(out, &drawing->display, view->measure->sum, 0);
	output_char(out, ' ');
	print_label_text(out, text_head(drawing->display.name, SHORT_LABEL));
	output_printf(out, "; %zu of %zu functions", nodes, view->profile->nodes.n);
	if (left_out)
		output_printf(out, ", without %zu light arcs among them", left_out);
	if (totals)
		output_printf(out, "; totals are %s", totals);
	output_str(out, STR("\";\n"));
}

void graph_print_dot(const struct graph_view *view, bool all_edges, struct output *out)
{
	struct drawing drawing = { view, out, .display = display_of_measure(view->measure, true),
				   .heaviest_caller = mem_zero(view->entries.n, sizeof(uint32_t)),
				   .dependents = mem_zero(view->entries.n, sizeof(uint32_t)) };
	size_t nodes = 0;

	vec_each(entry, &view->entries) {
		if (entry->shown && !entry->is_cycle)
			clashes_add(&drawing.short_names, short_name(&drawing, entry));
	}
	output_str(out, STR("digraph calls {\n"
			    "\tgraph [fontname=Helvetica, labelloc=t, nodesep=0.2, ranksep=0.3];\n"
			    "\tnode [fontname=Helvetica, shape=box, style=\"filled,rounded\"];\n"
			    "\tedge [fontname=Helvetica, fontsize=10, arrowsize=0.7];\n"));
	for (size_t i = 0; i < view->entries.n; i++) {
		if (view->entries.v[i].shown && !view->entries.v[i].is_cycle) {
			print_node(&drawing, i);
			nodes++;
		}
	}

	size_t more = all_edges ? SIZE_MAX : MAX(nodes, FEWEST_MORE_EDGES);
	size_t left_out = print_edges(&drawing, more);
	uint32_t widest = 0;

	for (size_t i = 0; i < view->entries.n; i++)
		widest = MAX(widest, drawing.dependents[i]);
	output_str(out, widest > WIDEST_ROW ? STR("\trankdir=LR;\n") : STR(""));
	print_caption(&drawing, nodes, left_out);
	output_str(out, STR("}\n"));
	output_free(&drawing.scratch);
	clashes_free(&drawing.short_names);
	free(drawing.heaviest_caller);
	free(drawing.dependents);
}
