#include "filter/arcs.h"

#include "analysis/edges.h"

size_t holder_index(const struct record *rec)
{
	const struct frame *real = record_real_frame(rec, rec->kind == RECORD_ARC);

	return real ? (size_t)(real - rec->frames) : record_code_depth(rec) - 1;
}

void arc_graph_init(struct arc_graph *graph, struct tally *tally, const bool *joins)
{
	size_t n = tally->entries.n;
	struct profile profile;
	struct call_graph cycles;

	*graph = (struct arc_graph){ .callee = mem_zero(n, sizeof(*graph->callee)),
				     .caller = mem_zero(n, sizeof(*graph->caller)) };
	profile_init(&profile, &(struct profile_options){});
	/* `callee` and `caller` hold node numbers until the components are known. */
	for (size_t i = 0; i < n; i++) {
		struct record rec = tally_record(tally, i);

		graph->callee[i] = graph->caller[i] =
			profile_node(&profile, &rec.frames[holder_index(&rec)]);
		if (rec.kind != RECORD_ARC)
			continue;
		graph->callee[i] = profile_node(&profile, rec.frames);
		if (rec.count && (!joins || joins[i]))
			profile_edge(&profile, graph->caller[i], graph->callee[i]);
	}
	call_graph_init_all_edges(&cycles, &profile);
	graph->components = cycles.components.n;
	for (size_t i = 0; i < n; i++) {
		graph->callee[i] = cycles.component_of[graph->callee[i]];
		graph->caller[i] = cycles.component_of[graph->caller[i]];
		if (graph->callee[i] != graph->caller[i] && tally->entries.v[i].count)
			vec_add(&graph->calls, (struct keyed){ graph->callee[i], i });
	}
	sort_keyed(graph->calls.v, graph->calls.n);
	call_graph_free(&cycles);
	profile_free(&profile);
}

void arc_graph_free(struct arc_graph *graph)
{
	free(graph->callee);
	free(graph->caller);
	vec_free(&graph->calls);
}
