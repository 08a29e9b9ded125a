#include "encode/arc_costs.h"

#include "analysis/propagate.h"
#include "analysis/stacks.h"

/* The class of the arcs that carry costs in @measure. */
static struct tally_class cost_class(const struct measure *measure)
{
	struct unit plain = { .name = measure->unit.name, .mul = 1, .div = 1 };

	return (struct tally_class){ RECORD_ARC,
				     measure->one_rate && measure->sum ? measure->unit : plain };
}

/* @amount of @measure, as a count in that class's unit. */
static count_t cost_count(const struct measure *measure, long double amount)
{
	if (measure->one_rate && measure->sum)
		return (count_t)(amount / (long double)measure->sum *
					 (long double)measure->samples +
				 0.5L);
	return (count_t)(amount * COUNT_ONE / AMOUNT_ONE + 0.5L);
}

/* Append the costs in @measure of the arcs among the first @n entries. */
static void append_measure(struct tally *tally, size_t n, struct profile *profile,
			   struct call_graph *graph, const struct measure *measure)
{
	call_graph_propagate(graph, measure);
	vec_add(&tally->classes, cost_class(measure));
	vec_last(&tally->classes)->unit.name = strings_keep(&tally->strings, measure->unit.name);
	for (size_t i = 0; i < n; i++) {
		struct tally_entry arc = tally->entries.v[i];

		if (tally_kind(tally, &arc) != RECORD_ARC || !arc.count)
			continue;

		struct record rec = tally_record(tally, i);
		const struct frame *caller = record_real_frame(&rec, 1);

		if (!caller)
			continue;

		/* The share goes by the number of calls, so one call site can ask for its own. */
		struct edge edge = { .calls = rec.count,
				     .caller = profile_node(profile, caller),
				     .callee = profile_node(profile, rec.frames) };
		struct edge_cost cost = call_graph_share(graph, &edge);

		arc.count = arc.samples =
			cost_count(measure, (long double)(cost.self + cost.children));
		arc.class = (uint32_t)tally->classes.n - 1;
		if (arc.count)
			vec_add(&tally->entries, arc);
	}
}

int arc_costs_append(struct tally *tally, struct error *err)
{
	struct profile profile;

	profile_init(&profile, &(struct profile_options){ .by = BY_FUNCTION });

	int rc = stacks_emit_by_function(tally, &profile.sink, err) < 0
			 ? -1
			 : profile_finish(&profile, err);

	if (!rc) {
		struct call_graph graph;
		size_t n = tally->entries.n;

		call_graph_init(&graph, &profile);
		vec_each(measure, &profile.measures)
			append_measure(tally, n, &profile, &graph, measure);
		call_graph_free(&graph);
	}
	profile_free(&profile);
	return rc;
}
