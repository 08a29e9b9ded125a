#include "analysis/credit.h"

#include "analysis/edges.h"

static bool wants_part_total(const struct profile *profile, const struct sample *sample)
{
	return sample->part != NO_ID && profile->options.breakdown == BREAKDOWN_TOTALS_BY_LABEL;
}

static struct part_total *part_total(const struct sample *sample, uint32_t node)
{
	struct measure *measure = sample->measure;
	uint32_t id = pairs_add(&measure->part_keys, node, sample->part);

	vec_extend(&measure->part_totals, (size_t)id + 1);
	return &measure->part_totals.v[id];
}

ALWAYS_INLINE void credit_self(struct profile *profile, const struct sample *sample, uint32_t node)
{
	struct measure *measure = sample->measure;

	measure->costs.v[node].samples += record_samples(sample->record);
	measure->costs.v[node].self += sample->amount;
	if (sample->part != NO_ID && !wants_part_total(profile, sample)) {
		uint32_t id = pairs_add(&measure->part_keys, node, sample->part);

		vec_extend(&measure->part_costs, (size_t)id + 1);
		measure->part_costs.v[id] += sample->amount;
	}
}

ALWAYS_INLINE void credit_stackless(struct profile *profile, const struct sample *sample,
				    uint32_t node)
{
	sample->measure->costs.v[node].stackless += sample->amount;
	if (wants_part_total(profile, sample))
		part_total(sample, node)->stackless += sample->amount;
}

void credit_node(struct profile *profile, const struct sample *sample, uint32_t node)
{
	vec_extend(&sample->measure->costs, (size_t)node + 1);
	credit_self(profile, sample, node);
	credit_stackless(profile, sample, node);
}

/* Put the nodes of the first @depth frames of @rec in profile->stack. */
static void find_stack(struct profile *profile, const struct record *rec, size_t depth)
{
	size_t labels = rec->depth - depth,
	       shared = record_shared_frames(rec, profile->stack_record);

	while (profile->stack.n < depth)
		vec_add(&profile->stack, NO_ID);
	for (size_t i = MAX(shared, labels) - labels; i < depth; i++)
		profile->stack.v[i] =
			node_or_guess(profile, &rec->frames[depth - 1 - i], profile->stack.v[i]);
	profile->stack_record = rec;
}

/* Credit each node of the stack once, however often it occurs. */
static void credit_callers(struct profile *profile, const struct sample *sample, size_t depth)
{
	const uint64_t number = profile->sample_number;
	const amount_t amount = sample->amount;
	const bool by_part = wants_part_total(profile, sample);
	struct cost *costs = sample->measure->costs.v;
	uint64_t *credited = profile->node_credited.v;

	for (const uint32_t *node = profile->stack.v, *end = node + depth; node < end; node++) {
		if (credited[*node] == number)
			continue;
		credited[*node] = number;
		costs[*node].seen += amount;
		if (by_part)
			part_total(sample, *node)->seen += amount;
	}
}

/* Likewise for each edge. */
static void credit_edges(struct profile *profile, const struct sample *sample, size_t depth)
{
	const uint32_t *stack = profile->stack.v, leaf = stack[depth - 1];
	const struct frame *frames = sample->record->frames;
	struct measure *measure = sample->measure;

	for (size_t i = 1; i < depth; i++) {
		if (call_is_dropped(profile, &frames[depth - i], &frames[depth - i - 1]))
			continue;

		uint32_t id = profile_edge(profile, stack[i - 1], stack[i]);

		vec_extend(&profile->edge_credited, (size_t)id + 1);
		vec_extend(&measure->edge_costs, (size_t)id + 1);
		if (profile->edge_credited.v[id] == profile->sample_number)
			continue;
		profile->edge_credited.v[id] = profile->sample_number;
		if (stack[i] == leaf)
			measure->edge_costs.v[id].self += sample->amount;
		else
			measure->edge_costs.v[id].children += sample->amount;
	}
}

/* A sample that has only inlined callers belongs, for the arcs, to the real function @holder. */
static void credit_holder(struct profile *profile, const struct sample *sample, uint32_t holder,
			  uint32_t leaf)
{
	struct measure *measure = sample->measure;

	credit_stackless(profile, sample, holder);
	profile->node_credited.v[holder] = profile->sample_number;
	if (holder != leaf) {
		vec_extend(&measure->inlined, (size_t)holder + 1);
		measure->inlined.v[holder] += sample->amount;
	}
}

void credit_stack(struct profile *profile, const struct sample *sample)
{
	const struct record *rec = sample->record;
	const struct frame *real = record_real_frame(rec, 0);
	struct measure *measure = sample->measure;
	size_t depth = record_code_depth(rec);

	measure->widest_bin = MAX(measure->widest_bin, real ? real->size : 0);
	find_stack(profile, rec, depth);

	const uint32_t *leaf = &profile->stack.v[depth - 1];

	if (depth == 1) {
		credit_node(profile, sample, *leaf);
		return;
	}
	vec_extend(&measure->costs, profile->nodes.n);
	vec_extend(&profile->node_credited, profile->nodes.n);
	profile->sample_number++;
	credit_self(profile, sample, *leaf);
	if (record_has_stack(rec))
		measure->has_stacks = true;
	else if (real)
		credit_holder(profile, sample, *(leaf - (real - rec->frames)), *leaf);
	credit_callers(profile, sample, depth);
	if (profile->options.stack_edges)
		credit_edges(profile, sample, depth);
}
