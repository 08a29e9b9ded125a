#include "analysis/profile.h"

#include "base/limits.h"
#include "stream/facts.h"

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

static void want_node(struct profile *profile, const struct frame *frame)
{
	vec_add(&profile->wanted, frame);
}

/* The nodes of the frames that were wanted, in that order. */
static const uint32_t *wanted_nodes(struct profile *profile, size_t period)
{
	vec_reserve(&profile->found, profile->wanted.n);
	profile_nodes(profile, profile->wanted.v, profile->wanted.n, period, profile->found.v);
	profile->wanted.n = 0;
	return profile->found.v;
}

static int add_arcs(struct profile *profile, const struct record *arcs, size_t n, struct error *err)
{
	size_t ends = profile->options.callees_only ? 1 : 2, kept = 0;
	const struct record *counted[RECORD_BATCH];

	for (const struct record *arc = arcs; arc < arcs + n; arc++) {
		const struct frame *from = record_real_frame(arc, 1);

		if (is_dropped(profile, from, arc->frames))
			continue;
		counted[kept++] = arc;
		want_node(profile, arc->frames);
		if (ends == 2)
			want_node(profile, from);
	}
	profile->has_arcs |= kept > 0;

	const uint32_t *ids = wanted_nodes(profile, ends);

	for (size_t i = 0; i < kept; i++, ids += ends) {
		const struct record *arc = counted[i];
		struct node *callee = &profile->nodes.v[ids[0]];
		bool recursion = (ids[0] == ids[ends - 1] || profile->options.by != BY_FUNCTION) &&
				 is_recursion(record_real_frame(arc, 1), arc->frames);

		if (count_add(recursion ? &callee->recursive_calls : &callee->calls, arc->count,
			      err) < 0)
			return -1;
		if (ends == 2) {
			uint32_t id = profile_edge(profile, ids[1], ids[0]);

			profile->is_arc.v[id] = true;
			profile->edges.v[id].calls += arc->count;
			profile->nodes.v[ids[1]].made_calls |= arc->count > 0;
		}
	}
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

static struct cost *cost_of(struct measure *measure, uint32_t node)
{
	vec_extend(&measure->costs, (size_t)node + 1);
	return &measure->costs.v[node];
}

static void add_edge_cost(struct profile *profile, struct measure *measure, uint32_t caller,
			  uint32_t callee, uint32_t leaf, amount_t amount)
{
	uint32_t id = profile_edge(profile, caller, callee);

	vec_extend(&profile->edge_marks, (size_t)id + 1);
	vec_extend(&measure->edge_costs, (size_t)id + 1);
	if (profile->edge_marks.v[id] == profile->mark)
		return;
	profile->edge_marks.v[id] = profile->mark;
	*(callee == leaf ? &measure->edge_costs.v[id].self : &measure->edge_costs.v[id].children) +=
		amount;
}

/* The value of the record's last label; empty if it has none. */
static struct str last_label(const struct record *rec)
{
	return record_code_depth(rec) < rec->depth ? rec->frames[rec->depth - 1].function : STR("");
}

/* Credit each node of a stack, or of a chain of inlined calls, once. */
static void add_frames(struct profile *profile, struct measure *measure, const struct record *rec,
		       const uint32_t *ids, amount_t amount)
{
	bool stack = record_has_stack(rec);
	const struct frame *real = stack ? NULL : record_real_frame(rec, 0);
	uint32_t holder = real ? ids[real - rec->frames] : NO_ID;

	profile->mark++;
	measure->has_stacks |= stack;
	if (real)
		cost_of(measure, holder)->held += amount;
	for (size_t i = 0, depth = record_code_depth(rec); i < depth; i++) {
		uint32_t node = ids[i];

		vec_extend(&profile->node_marks, (size_t)node + 1);
		if (node != holder && profile->node_marks.v[node] != profile->mark)
			cost_of(measure, node)->seen += amount;
		profile->node_marks.v[node] = profile->mark;
		if (i && profile->options.stack_edges &&
		    !is_dropped(profile, &rec->frames[i], &rec->frames[i - 1]))
			add_edge_cost(profile, measure, node, ids[i - 1], ids[0], amount);
	}
}

/* The measure of @unit, or NULL if there are too many. */
static struct measure *measure_of(struct profile *profile, const struct unit *unit)
{
	if (!profile->measures.n ||
	    !str_eq(profile->units.keys.v[profile->last_measure], unit->name))
		profile->last_measure = names_add(&profile->units, unit->name);
	if (profile->last_measure >= LIMIT_UNITS)
		return NULL;
	if (profile->last_measure == profile->measures.n) {
		vec_add(&profile->measures, (struct measure){ .unit = *unit, .one_rate = true });
		vec_last(&profile->measures)->unit.name = *vec_last(&profile->units.keys);
	}
	return &profile->measures.v[profile->last_measure];
}

static bool is_wanted(const struct profile *profile, const struct measure *measure)
{
	return !profile->options.unit || str_eq(measure->unit.name, str_of(profile->options.unit));
}

/* Add @rec, whose frames have the nodes @ids, as if it had @count. */
static int add_sample(struct profile *profile, struct measure *measure, const struct record *rec,
		      count_t count, const uint32_t *ids, struct error *err)
{
	struct cost *cost = cost_of(measure, ids[0]);
	count_t samples = rec->unit.varying ? rec->samples : count;
	amount_t amount;

	if (unit_amount(&rec->unit, count, &amount, err) < 0 ||
	    count_add(&measure->samples, samples, err) < 0)
		return -1;
	measure->sum += amount;
	if (measure->sum >> 120)
		return count_overflow(err);
	measure->one_rate &= !rec->unit.varying && rec->unit.mul == measure->unit.mul &&
			     rec->unit.div == measure->unit.div;
	cost->samples += samples;
	cost->self += amount;
	if (rec->depth == 1)
		cost->held += amount;
	else
		add_frames(profile, measure, rec, ids, amount);
	if (profile->options.labels && last_label(rec).len) {
		uint32_t id = pairs_add(&measure->label_keys, ids[0],
					names_add(&profile->labels, last_label(rec)));

		vec_extend(&measure->label_costs, (size_t)id + 1);
		measure->label_costs.v[id] += amount;
	}
	return 0;
}

/* Whether two samples can be added as one, if they are of one node. */
ALWAYS_INLINE bool are_alike(const struct record *a, const struct record *b)
{
	return a->depth == 1 && b->depth == 1 && !a->unit.varying && !b->unit.varying &&
	       a->unit.mul == b->unit.mul && a->unit.div == b->unit.div;
}

/* Their units have one name. */
static int add_samples(struct profile *profile, const struct record *samples, size_t n,
		       struct error *err)
{
	struct measure *measure = measure_of(profile, &samples->unit);
	const struct record *end = samples + n;

	if (!measure)
		return error_set(err, "more than the limit of %d units", LIMIT_UNITS);
	if (!is_wanted(profile, measure))
		return 0;
	for (const struct record *rec = samples; rec < end; rec++) {
		const struct frame *real = record_real_frame(rec, 0);

		measure->widest_bin = MAX(measure->widest_bin, real ? real->size : 0);
		for (size_t i = 0, depth = record_code_depth(rec); i < depth; i++)
			want_node(profile, &rec->frames[i]);
	}

	const uint32_t *ids = wanted_nodes(profile, 1);

	for (const struct record *rec = samples; rec < end; ids += record_code_depth(rec++)) {
		count_t count = rec->count;

		/* A function's bins come together. */
		if (rec->depth == 1 && unit_is_exact(&rec->unit)) {
			for (; rec + 1 < end && ids[1] == ids[0] && are_alike(rec, rec + 1); ids++)
				count += (++rec)->count;
		}
		if (add_sample(profile, measure, rec, count, ids, err) < 0)
			return -1;
	}
	return 0;
}

/* How many of the @n records, from the first, are added together. Notes what they all tell. */
static size_t take_run(struct profile *profile, const struct record *records, size_t n)
{
	enum record_kind kind = records->kind;
	struct str unit = records->unit.name;
	size_t run = 0, functions = 0, lines = 0;

	do {
		const struct record *rec = &records[run++];

		functions |= rec->frames->function.len;
		lines |= rec->frames->line;
		/* A rank that made calls and was never sampled is a rank too. */
		if (kind != RECORD_SAMPLE && profile->options.labels && last_label(rec).len)
			names_add(&profile->labels, last_label(rec));
	} while (run < n && kind != RECORD_BLOCK && records[run].kind == kind &&
		 str_eq(records[run].unit.name, unit));
	profile->has_records = true;
	profile->has_functions |= functions > 0;
	profile->has_lines |= lines > 0;
	return run;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, sink);
	int rc = 0;

	for (size_t run; !rc && n; records += run, n -= run) {
		run = take_run(profile, records, n);
		rc = records->kind == RECORD_SAMPLE ? add_samples(profile, records, run, err)
		     : records->kind == RECORD_ARC  ? add_arcs(profile, records, run, err)
						    : add_block(profile, records, err);
	}
	return rc;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return take_records(sink, rec, 1, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, sink);

	(void)err;
	if (fact->kind == FACT_HISTOGRAM && str_eq(fact->histogram.unit.name, STR("seconds")))
		profile->clock_rate = MAX(profile->clock_rate, fact->histogram.unit.div);
	return 0;
}

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){
		.sink = { .record = take_record, .records = take_records, .fact = take_fact },
		.options = *options
	};
}

static int by_unit(const void *a, const void *b)
{
	return str_cmp(((const struct measure *)a)->unit.name,
		       ((const struct measure *)b)->unit.name);
}

static int no_such_unit(const struct profile *profile, struct error *err)
{
	struct output list = { 0 };

	vec_each(measure, &profile->measures)
		output_printf(&list, " %.*s", STR_FMT(measure->unit.name));
	error_set(err, "no samples in unit '%s'; the input has:%.*s", profile->options.unit,
		  STR_FMT(output_bytes(&list)));
	output_free(&list);
	return -1;
}

int profile_finish(struct profile *profile, struct error *err)
{
	size_t kept = 0;

	vec_sort(&profile->measures, by_unit);
	vec_each(measure, &profile->measures) {
		if (is_wanted(profile, measure))
			profile->measures.v[kept++] = *measure;
	}
	if (profile->measures.n && !kept)
		return no_such_unit(profile, err);
	profile->measures.n = kept;
	if (!kept)
		vec_add(&profile->measures, (struct measure){ .unit = UNIT("seconds") });
	return 0;
}

int node_cmp(const struct profile *profile, const struct node *a, const struct node *b)
{
	int order = str_cmp(a->name, b->name);

	return order ? order : str_cmp(node_module(profile, a), node_module(profile, b));
}

void profile_seal(struct profile *profile)
{
	table_free(&profile->node_index);
	table_free(&profile->edge_index);
	vec_trim(&profile->nodes);
	vec_trim(&profile->edges);
}

void profile_free(struct profile *profile)
{
	vec_each(measure, &profile->measures) {
		vec_free(&measure->costs);
		vec_free(&measure->edge_costs);
		vec_free(&measure->label_costs);
		pairs_free(&measure->label_keys);
	}
	vec_free(&profile->measures);
	vec_free(&profile->nodes);
	vec_free(&profile->edges);
	vec_free(&profile->is_arc);
	vec_free(&profile->block_runs);
	vec_free(&profile->node_runs);
	vec_free(&profile->node_functions);
	vec_free(&profile->changed_names);
	names_free(&profile->judged);
	vec_free(&profile->admitted);
	vec_free(&profile->node_marks);
	vec_free(&profile->edge_marks);
	names_free(&profile->modules);
	names_free(&profile->labels);
	names_free(&profile->units);
	names_free(&profile->original_names);
	pairs_free(&profile->block_keys);
	table_free(&profile->node_index);
	table_free(&profile->edge_index);
	for (size_t i = 0; i < NODE_BATCH; i++)
		output_free(&profile->scratch[i]);
	vec_free(&profile->wanted);
	vec_free(&profile->found);
	output_free(&profile->changed);
	arena_free(&profile->arena);
}
