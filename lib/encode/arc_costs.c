#include "encode/arc_costs.h"

#include "analysis/propagate.h"

/* @amount of @measure, as a count and a unit. */
static void set_cost(struct record *rec, const struct measure *measure, long double amount)
{
	if (measure->one_rate && measure->sum) {
		rec->unit = measure->unit;
		rec->count = (count_t)(amount / (long double)measure->sum *
					       (long double)measure->samples +
				       0.5L);
	} else {
		rec->unit = (struct unit){ .name = measure->unit.name, .mul = 1, .div = 1 };
		rec->count = (count_t)(amount * COUNT_ONE / AMOUNT_ONE + 0.5L);
	}
}

static int emit_measure(struct tally *tally, struct profile *profile, struct call_graph *graph,
			const struct measure *measure, struct sink *sink, struct error *err)
{
	call_graph_propagate(graph, measure);
	for (size_t i = 0; i < tally->entries.n; i++) {
		if (tally_kind(tally, &tally->entries.v[i]) != RECORD_ARC)
			continue;

		struct record rec = tally_record(tally, i);
		const struct frame *caller = record_real_frame(&rec, 1);

		if (!caller || !rec.count)
			continue;

		/* The share goes by the number of calls, so one call site can ask for its own. */
		struct edge edge = { .calls = rec.count,
				     .caller = profile_node(profile, caller),
				     .callee = profile_node(profile, rec.frames) };
		struct edge_cost cost = call_graph_share(graph, &edge);

		set_cost(&rec, measure, (long double)(cost.self + cost.children));
		if (rec.count && sink_record(sink, &rec, err) < 0)
			return -1;
	}
	return 0;
}

int arc_costs_emit(struct tally *tally, struct sink *sink, struct error *err)
{
	struct profile profile;

	profile_init(&profile, &(struct profile_options){ .by = BY_FUNCTION });

	int rc = tally_emit(tally, &profile.sink, err) < 0 ? -1 : profile_finish(&profile, err);

	if (!rc) {
		struct call_graph graph;

		call_graph_init(&graph, &profile);
		for (size_t i = 0; !rc && i < profile.measures.n; i++)
			rc = emit_measure(tally, &profile, &graph, &profile.measures.v[i], sink,
					  err);
		call_graph_free(&graph);
	}
	profile_free(&profile);
	return rc;
}
