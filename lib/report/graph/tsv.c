/* The arcs as a table, for scripts. */
#include "report/figures.h"
#include "report/graph/layouts.h"

static void print_row(const struct graph_view *view, const struct graph_entry *from,
		      const struct graph_arc *arc, struct output *out)
{
	const struct profile *profile = view->profile;
	const struct node *caller = &profile->nodes.v[from->id];
	const struct node *callee = &profile->nodes.v[view->entries.v[arc->other].id];

	field_text(out, caller->name, '\t');
	field_text(out, callee->name, '\t');
	field_count(out, arc->calls, '\t');
	field_amount(out, arc->self, '\t');
	field_amount(out, arc->children, '\t');
	field_text(out, view->measure->unit.name, '\t');
	field_text(out, node_module(profile, caller), '\t');
	field_text(out, node_module(profile, callee), '\n');
}

void graph_print_tsv(const struct graph_view *view, struct output *out)
{
	bool first_measure = view->measure == view->profile->measures.v;
	struct graph_arcs arcs = {};

	if (first_measure)
		output_str(out, STR("caller\tcallee\tcalls\tself\tchildren\tunit\t"
				    "caller_module\tcallee_module\n"));
	vec_each(caller, &view->entries) {
		if (!caller->in_scope)
			continue;
		graph_arcs(view, (size_t)(caller - view->entries.v), CALLEES, &arcs);
		for (size_t i = 0; i < arcs.list.n; i++) {
			const struct graph_arc *arc = graph_arc_at(&arcs, i);
			const struct graph_entry *callee = &view->entries.v[arc->other];

			if (callee->in_scope && (caller->shown || callee->shown) &&
			    (first_measure || arc->self || arc->children))
				print_row(view, caller, arc, out);
		}
	}
	graph_arcs_free(&arcs);
}
