#include "analysis/profile.h"

#include "base/limits.h"
#include "stream/clocks.h"

/*
 * profile_node(), for a frame that is likely to be of the node @guess, which may be NO_ID. A
 * function's bins come together, as do its arcs, and stacks share most of their callers.
 */
ALWAYS_INLINE uint32_t node_or_guess(struct profile *profile, const struct frame *frame,
				     uint32_t guess)
{
	if (guess != NO_ID && profile->options.by == BY_FUNCTION) {
		const struct node *node = &profile->nodes.v[guess];

		if (str_eq(node->name, frame->function) &&
		    str_eq(node_module(profile, node), frame->module))
			return guess;
	}
	return profile_node(profile, frame);
}

/* Two addresses with no symbol are not known to be one function. */
static bool is_recursion(const struct frame *caller, const struct frame *callee)
{
	return frames_share_function(callee, caller) && !str_eq(callee->function, UNKNOWN_FUNCTION);
}

static bool is_dropped(const struct profile *profile, const struct frame *caller,
		       const struct frame *callee)
{
	const struct arc_filter *dropped = profile->options.dropped;

	return dropped && dropped->patterns.n &&
	       arc_filter_drops(dropped, caller->function, callee->function);
}

static int add_arc(struct profile *profile, const struct record *arc, struct error *err)
{
	const struct frame *from = record_real_frame(arc, 1);

	if (is_dropped(profile, from, arc->frames))
		return 0;
	profile->has_arcs = true;
	profile->has_calls |= arc->count > 0;

	uint32_t callee = profile_node(profile, arc->frames);
	struct node *node = &profile->nodes.v[callee];

	if (count_add(is_recursion(from, arc->frames) ? &node->recursive_calls : &node->calls,
		      arc->count, err) < 0)
		return -1;
	if (profile->options.callees_only)
		return 0;

	uint32_t caller = profile->last_caller = node_or_guess(profile, from, profile->last_caller);
	uint32_t edge = profile_edge(profile, caller, callee);

	profile->is_arc.v[edge] = true;
	profile->edges.v[edge].calls += arc->count;
	profile->nodes.v[caller].made_calls |= arc->count > 0;
	return 0;
}

static int add_block(struct profile *profile, const struct record *rec, struct error *err)
{
	uint32_t node = profile_node(profile, &rec->frames[0]);
	uint32_t id = pairs_add(&profile->block_keys, node, rec->frames[0].address);

	vec_extend(&profile->block_runs, (size_t)id + 1);
	if (count_add(&profile->block_runs.v[id], rec->count, err) < 0)
		return -1;
	profile->has_blocks |= rec->count > 0;
	vec_extend(&profile->node_runs, (size_t)node + 1);
	profile->node_runs.v[node] = MAX(profile->node_runs.v[node], profile->block_runs.v[id]);
	return 0;
}

/* Put the nodes of @rec's first @depth frames in profile->stack. Returns that of the first frame.
 */
static uint32_t find_stack(struct profile *profile, const struct record *rec, size_t depth)
{
	while (profile->stack.n < depth)
		vec_add(&profile->stack, NO_ID);
	for (size_t i = 0; i < depth; i++)
		profile->stack.v[i] =
			node_or_guess(profile, &rec->frames[depth - 1 - i], profile->stack.v[i]);
	return profile->stack.v[depth - 1];
}

/* Credit each edge of the current stack with @amount, once however often it occurs. */
static void credit_edges(struct profile *profile, struct measure *measure, const struct record *rec,
			 size_t depth, amount_t amount)
{
	const uint32_t *stack = profile->stack.v, leaf = stack[depth - 1];

	for (size_t i = 1; i < depth; i++) {
		if (is_dropped(profile, &rec->frames[depth - i], &rec->frames[depth - i - 1]))
			continue;

		uint32_t id = profile_edge(profile, stack[i - 1], stack[i]);

		vec_extend(&profile->edge_credited, (size_t)id + 1);
		vec_extend(&measure->edge_costs, (size_t)id + 1);
		if (profile->edge_credited.v[id] == profile->sample_number)
			continue;
		profile->edge_credited.v[id] = profile->sample_number;
		if (stack[i] == leaf)
			measure->edge_costs.v[id].self += amount;
		else
			measure->edge_costs.v[id].children += amount;
	}
}

/* Credit each node of a stack, or of a chain of inlined calls, once however often it occurs. */
static void credit_frames(struct profile *profile, struct measure *measure,
			  const struct record *rec, size_t depth, amount_t amount)
{
	const struct frame *real = record_real_frame(rec, 0);
	uint64_t number = ++profile->sample_number;

	vec_extend(&profile->node_credited, profile->nodes.n);
	if (record_has_stack(rec)) {
		measure->has_stacks = true;
	} else if (real) {
		uint32_t holder = profile->stack.v[depth - 1 - (size_t)(real - rec->frames)];

		measure->costs.v[holder].stackless += amount;
		if (holder != profile->stack.v[depth - 1]) {
			vec_extend(&measure->inlined, (size_t)holder + 1);
			measure->inlined.v[holder] += amount;
		}
		profile->node_credited.v[holder] = number;
	}
	for (size_t i = 0; i < depth; i++) {
		uint32_t node = profile->stack.v[i];

		if (profile->node_credited.v[node] != number)
			measure->costs.v[node].seen += amount;
		profile->node_credited.v[node] = number;
	}
	if (profile->options.stack_edges)
		credit_edges(profile, measure, rec, depth, amount);
}

/* The number of the label or function that @rec has in the breakdown, or NO_ID. */
static uint32_t part_number(struct profile *profile, const struct record *rec)
{
	const struct frame *last = &rec->frames[rec->depth - 1];

	if (profile->options.breakdown == BREAKDOWN_BY_FUNCTION && rec->kind == RECORD_SAMPLE)
		return names_add(&profile->parts, rec->frames->function);
	if (profile->options.breakdown == BREAKDOWN_BY_LABEL && last->role == FRAME_LABEL)
		return names_add(&profile->parts, last->function);
	return NO_ID;
}

/* The measure that samples in @unit add to, which is made if it is new. NULL if there are too many.
 */
static struct measure *measure_of(struct profile *profile, const struct unit *unit,
				  struct error *err)
{
	if (profile->measures.n &&
	    str_eq(profile->measures.v[profile->last_measure].unit.name, unit->name))
		return &profile->measures.v[profile->last_measure];
	profile->last_measure = 0;
	vec_each(measure, &profile->measures) {
		if (units_add_up(measure->unit.name, unit->name))
			return measure;
		profile->last_measure++;
	}
	if (profile->measures.n == LIMIT_UNITS) {
		error_set(err, "more than the limit of %d units", LIMIT_UNITS);
		return NULL;
	}
	vec_add(&profile->measures, (struct measure){ .unit = *unit, .one_rate = true });
	vec_last(&profile->measures)->unit.name = arena_copy(&profile->arena, unit->name);
	return vec_last(&profile->measures);
}

static int add_sample(struct profile *profile, const struct record *rec, uint32_t part,
		      struct error *err)
{
	struct measure *measure = measure_of(profile, &rec->unit, err);
	const struct frame *real = record_real_frame(rec, 0);
	amount_t amount;

	if (!measure || measure_add(measure, rec, &amount, err) < 0)
		return -1;
	measure->widest_bin = MAX(measure->widest_bin, real ? real->size : 0);

	size_t depth = record_code_depth(rec);
	uint32_t leaf = find_stack(profile, rec, depth);

	vec_extend(&measure->costs, depth == 1 ? (size_t)leaf + 1 : profile->nodes.n);
	measure->costs.v[leaf].samples += record_samples(rec);
	measure->costs.v[leaf].self += amount;
	if (depth == 1)
		measure->costs.v[leaf].stackless += amount;
	else
		credit_frames(profile, measure, rec, depth, amount);
	if (part != NO_ID) {
		uint32_t id = pairs_add(&measure->part_keys, leaf, part);

		vec_extend(&measure->part_costs, (size_t)id + 1);
		measure->part_costs.v[id] += amount;
	}
	return 0;
}

static int add_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, adder);
	uint32_t part = profile->options.breakdown ? part_number(profile, rec) : NO_ID;

	profile->has_records = true;
	profile->has_functions |= rec->frames->function.len > 0;
	profile->has_lines |= rec->frames->line > 0;
	if (rec->kind == RECORD_SAMPLE)
		return add_sample(profile, rec, part, err);
	return rec->kind == RECORD_ARC ? add_arc(profile, rec, err) : add_block(profile, rec, err);
}

static int add_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, adder);

	(void)err;
	if (fact->kind == FACT_DEFAULT_UNIT)
		names_add(&profile->default_units, fact->default_unit);
	if (fact->kind == FACT_HISTOGRAM && str_eq(fact->histogram.unit.name, STR("seconds")))
		profile->clock_rate = MAX(profile->clock_rate, fact->histogram.unit.div);
	return 0;
}

static int pass_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return sink_record(sink->next, rec, err);
}

static int pass_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	profile_prefetch_callees(container_of(sink, struct profile, sink), records, n);
	return sink_records(sink->next, records, n, err);
}

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){ .sink = { .record = pass_record, .records = pass_records },
				     .adder = { .record = add_record, .fact = add_fact },
				     .options = *options,
				     .last_caller = NO_ID };
	profile->sink.next =
		unit_filter_init(&profile->units, options->unit, ALL_UNITS, &profile->adder);
	names_add(&profile->files, STR(""));
}

static int by_unit(const void *a, const void *b)
{
	return str_cmp(((const struct measure *)a)->unit.name,
		       ((const struct measure *)b)->unit.name);
}

int profile_finish(struct profile *profile, struct error *err)
{
	if (unit_filter_finish(&profile->units, err) < 0)
		return -1;
	vec_sort(&profile->measures, by_unit);
	if (!profile->measures.n)
		vec_add(&profile->measures, (struct measure){ .unit = UNIT("seconds") });
	return 0;
}

const struct measure *profile_default_measure(const struct profile *profile)
{
	vec_each(measure, &profile->measures) {
		vec_each(name, &profile->default_units.keys) {
			if (units_add_up(measure->unit.name, *name))
				return measure;
		}
	}
	return profile->measures.v;
}

void profile_seal(struct profile *profile)
{
	table_free(&profile->node_index);
	table_free(&profile->edge_index.table);
	vec_free(&profile->edge_index.nodes);
}

void profile_free(struct profile *profile)
{
	profile_seal(profile);
	vec_each(measure, &profile->measures)
		measure_free(measure);
	vec_free(&profile->measures);
	vec_free(&profile->nodes);
	vec_free(&profile->places);
	vec_free(&profile->edges);
	vec_free(&profile->is_arc);
	names_free(&profile->modules);
	names_free(&profile->files);
	names_free(&profile->parts);
	names_free(&profile->default_units);
	unit_filter_free(&profile->units);
	pairs_free(&profile->block_keys);
	vec_free(&profile->block_runs);
	vec_free(&profile->node_runs);
	names_free(&profile->original_names);
	vec_free(&profile->changed_names);
	names_free(&profile->judged);
	vec_free(&profile->admitted);
	vec_free(&profile->stack);
	vec_free(&profile->node_credited);
	vec_free(&profile->edge_credited);
	output_free(&profile->name);
	output_free(&profile->scratch);
	arena_free(&profile->arena);
}
