#include "analysis/profile.h"

#include "base/limits.h"
#include "stream/facts.h"

enum {
	MANY_NODES = 8192, /* more than the nearer caches hold */
};

/* @name as the options change it. Each name is worked on once. */
static struct str changed_name(struct profile *profile, struct str name)
{
	uint32_t id = names_add(&profile->original_names, name);

	if (id < profile->changed_names.n)
		return profile->changed_names.v[id];
	name = profile->original_names.keys.v[id];
	for (unsigned step = 0; step < 2; step++) {
		if (!(step ? profile->options.fold_templates : profile->options.strip_clones))
			continue;
		profile->changed.buffer.n = 0;
		(step ? fold_templates : strip_clones)(name, &profile->changed);
		name = arena_copy(&profile->arena, output_bytes(&profile->changed));
	}
	vec_add(&profile->changed_names, name);
	return name;
}

ALWAYS_INLINE uint32_t module_of(struct profile *profile, struct str module)
{
	if (!profile->modules.keys.n ||
	    !str_eq(profile->modules.keys.v[profile->last_module], module))
		profile->last_module = names_add(&profile->modules, module);
	return profile->last_module;
}

/* A frame's group, and the hash by which its node is found. */
struct node_key {
	struct str name; /* may lie in the profile's scratch */
	uint64_t hash;
	uint32_t module;
};

ALWAYS_INLINE struct node_key key_of(struct profile *profile, struct str module, struct str name)
{
	uint32_t id = module_of(profile, module);

	return (struct node_key){ name, hash_bytes(name.p, name.len, id), id };
}

ALWAYS_INLINE uint32_t node_of(struct profile *profile, struct node_key key)
{
	struct table_probe probe = table_probe(key.hash);

	for (uint32_t id; (id = table_next(&profile->node_index, &probe)) != NO_ID;) {
		if (profile->nodes.v[id].module == key.module &&
		    str_eq(profile->nodes.v[id].name, key.name))
			return id;
	}
	table_insert(&profile->node_index, key.hash, profile->nodes.n);
	vec_add(&profile->nodes, (struct node){ .name = arena_copy(&profile->arena, key.name),
						.module = key.module });
	return (uint32_t)(profile->nodes.n - 1);
}

static void note_function(struct profile *profile, uint32_t id, struct str function)
{
	vec_extend(&profile->node_functions, (size_t)id + 1);

	struct str *first = &profile->node_functions.v[id];
	int order = first->p ? str_cmp(function, *first) : -1;

	profile->nodes.v[id].several_functions |= order && first->p;
	if (order >= 0)
		return;
	/* The lines of a function mostly come together, and can share one copy of its name. */
	*first = id && str_eq(first[-1], function) ? first[-1]
						   : arena_copy(&profile->arena, function);
}

static bool is_by_plain_name(const struct profile *profile)
{
	const struct profile_options *options = &profile->options;

	return options->by == BY_FUNCTION && !options->fold_templates && !options->strip_clones;
}

uint32_t profile_node(struct profile *profile, const struct frame *frame)
{
	const struct profile_options *options = &profile->options;
	struct frame changed;

	if ((options->fold_templates || options->strip_clones) && frame->function.len) {
		changed = *frame;
		changed.function = changed_name(profile, frame->function);
		frame = &changed;
	}

	struct str name = options->by == BY_FUNCTION && frame->function.len
				  ? frame->function
				  : group_name(frame, options->by, &profile->scratch);
	uint32_t id = node_of(profile, key_of(profile, frame->module, name));

	if (is_by_place(options->by))
		note_function(profile, id, frame->function);
	return id;
}

/* A function's bins come together, and so do its calls: so try the last such node first. */
ALWAYS_INLINE uint32_t node_again(struct profile *profile, const struct frame *frame)
{
	uint32_t last = profile->last_node;

	if (!is_by_plain_name(profile) || last >= profile->nodes.n ||
	    !str_eq(profile->nodes.v[last].name, frame->function) ||
	    !str_eq(node_module(profile, &profile->nodes.v[last]), frame->module))
		profile->last_node = profile_node(profile, frame);
	return profile->last_node;
}

static void index_edges_from(struct profile *profile, uint32_t caller)
{
	struct node *from = &profile->nodes.v[caller];

	from->edges_indexed = true;
	for (size_t id = from->first_edge - 1; profile->edges.v[id].caller == caller; id++)
		table_insert(&profile->edge_index, hash_pair(caller, profile->edges.v[id].callee),
			     id);
}

static uint32_t find_indexed_edge(const struct profile *profile, uint32_t caller, uint32_t callee)
{
	struct table_probe probe = table_probe(hash_pair(caller, callee));
	uint32_t id;

	while ((id = table_next(&profile->edge_index, &probe)) != NO_ID) {
		if (profile->edges.v[id].caller == caller && profile->edges.v[id].callee == callee)
			break;
	}
	return id;
}

/*
 * A caller's arcs mostly come together. While its edges are the newest, a callee's newest edge
 * shows whether the two are joined. Only a caller that turns up again has its edges put in the
 * index.
 */
ALWAYS_INLINE uint32_t edge_of(struct profile *profile, uint32_t caller, uint32_t callee)
{
	struct node *from = &profile->nodes.v[caller], *to = &profile->nodes.v[callee];

	if (!from->first_edge)
		from->first_edge = (uint32_t)profile->edges.n + 1;
	else if (!from->edges_indexed && vec_last(&profile->edges)->caller != caller)
		index_edges_from(profile, caller);

	uint32_t id = from->edges_indexed ? find_indexed_edge(profile, caller, callee)
		      : to->newest_edge >= from->first_edge ? to->newest_edge - 1
							    : NO_ID;

	if (id != NO_ID)
		return id;
	if (profile->edges.n >= NO_ID / 2)
		out_of_memory();
	if (from->edges_indexed)
		table_insert(&profile->edge_index, hash_pair(caller, callee), profile->edges.n);
	vec_add(&profile->edges, edge_between(caller, callee));
	to->newest_edge = (uint32_t)profile->edges.n;
	return to->newest_edge - 1;
}

/* Two addresses with no symbol are not known to be one function. */
static bool is_recursion(const struct frame *caller, const struct frame *callee)
{
	return callee->function.len && str_eq(caller->function, callee->function) &&
	       str_eq(caller->module, callee->module) &&
	       !str_eq(callee->function, UNKNOWN_FUNCTION);
}

static bool is_dropped(const struct profile *profile, const struct frame *caller,
		       const struct frame *callee)
{
	const struct arc_filter *dropped = profile->options.dropped;

	return dropped && dropped->patterns.n &&
	       arc_filter_drops(dropped, caller->function, callee->function);
}

/* @caller is NO_ID if it gets no edge. */
ALWAYS_INLINE int add_calls(struct profile *profile, const struct record *rec, uint32_t caller,
			    uint32_t callee, struct error *err)
{
	bool recursion = (caller == callee || profile->options.by != BY_FUNCTION) &&
			 is_recursion(record_real_frame(rec, 1), rec->frames);
	struct node *node = &profile->nodes.v[callee];

	if (caller != NO_ID) {
		uint32_t id = edge_of(profile, caller, callee);

		profile->edges.v[id].is_arc = true;
		profile->edges.v[id].calls += rec->count;
		profile->nodes.v[caller].made_calls |= rec->count > 0;
	}
	profile->has_arcs = true;
	return count_add(recursion ? &node->recursive_calls : &node->calls, rec->count, err);
}

static int add_arc(struct profile *profile, const struct record *rec, struct error *err)
{
	const struct frame *from = record_real_frame(rec, 1);

	if (is_dropped(profile, from, rec->frames))
		return 0;

	uint32_t callee = profile_node(profile, rec->frames);

	return add_calls(profile, rec,
			 profile->options.callees_only ? NO_ID : node_again(profile, from), callee,
			 err);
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
	uint32_t id = edge_of(profile, caller, callee);

	vec_extend(&profile->edge_marks, (size_t)id + 1);
	vec_extend(&measure->edge_costs, (size_t)id + 1);
	if (profile->edge_marks.v[id] == profile->mark)
		return;
	profile->edge_marks.v[id] = profile->mark;
	*(callee == leaf ? &measure->edge_costs.v[id].self : &measure->edge_costs.v[id].children) +=
		amount;
}

/* Credit each node of a stack, or of a chain of inlined calls, once. */
static void add_frames(struct profile *profile, struct measure *measure, const struct record *rec,
		       uint32_t leaf, amount_t amount)
{
	const struct frame *real = record_has_stack(rec) ? NULL : record_real_frame(rec, 0);
	uint32_t holder = real ? profile_node(profile, real) : NO_ID, callee = leaf;

	profile->mark++;
	measure->has_stacks |= record_has_stack(rec);
	if (real)
		cost_of(measure, holder)->held += amount;
	for (size_t i = 0; i < rec->depth && rec->frames[i].role != FRAME_LABEL; i++) {
		uint32_t node = i ? profile_node(profile, &rec->frames[i]) : leaf;

		vec_extend(&profile->node_marks, (size_t)node + 1);
		if (node != holder && profile->node_marks.v[node] != profile->mark)
			cost_of(measure, node)->seen += amount;
		profile->node_marks.v[node] = profile->mark;
		if (i && profile->options.stack_edges &&
		    !is_dropped(profile, &rec->frames[i], &rec->frames[i - 1]))
			add_edge_cost(profile, measure, node, callee, leaf, amount);
		callee = node;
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

static int add_sample(struct profile *profile, const struct record *rec, struct error *err)
{
	struct measure *measure = measure_of(profile, &rec->unit);
	amount_t amount;

	if (!measure)
		return error_set(err, "more than the limit of %d units", LIMIT_UNITS);
	if (!is_wanted(profile, measure))
		return 0;
	if (unit_amount(&rec->unit, rec->count, &amount, err) < 0 ||
	    count_add(&measure->samples, rec->count, err) < 0)
		return -1;
	measure->sum += amount;
	if (measure->sum >> 120)
		return count_overflow(err);
	measure->one_rate &=
		rec->unit.mul == measure->unit.mul && rec->unit.div == measure->unit.div;
	measure->has_bins |= rec->frames[0].size > 1;
	measure->widest_bin = MAX(measure->widest_bin, rec->frames[0].size);

	uint32_t leaf = node_again(profile, rec->frames);
	struct cost *cost = cost_of(measure, leaf);

	cost->samples += rec->count;
	cost->self += amount;
	if (rec->depth == 1)
		cost->held += amount;
	else
		add_frames(profile, measure, rec, leaf, amount);
	if (profile->options.labels && record_label(rec).len) {
		uint32_t id = pairs_add(&measure->label_keys, leaf,
					names_add(&profile->labels, record_label(rec)));

		vec_extend(&measure->label_costs, (size_t)id + 1);
		measure->label_costs.v[id] += amount;
	}
	return 0;
}

ALWAYS_INLINE void observe(struct profile *profile, const struct record *rec)
{
	profile->has_records = true;
	profile->has_functions |= rec->frames[0].function.len > 0;
	profile->has_lines |= rec->frames[0].line > 0;
	/* A rank that made calls and was never sampled is a rank too. */
	if (profile->options.labels && rec->kind != RECORD_SAMPLE && record_label(rec).len)
		names_add(&profile->labels, record_label(rec));
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, sink);

	observe(profile, rec);
	if (rec->kind == RECORD_SAMPLE)
		return add_sample(profile, rec, err);
	return rec->kind == RECORD_ARC ? add_arc(profile, rec, err) : add_block(profile, rec, err);
}

/* Whether @rec is a plain arc or a lone bin, as @kind says, whose functions are known. */
ALWAYS_INLINE bool is_named(const struct record *rec, enum record_kind kind)
{
	size_t depth = kind == RECORD_ARC ? 2 : 1;

	return rec->kind == kind && rec->depth == depth && rec->frames[0].function.len &&
	       rec->frames[depth - 1].function.len;
}

ALWAYS_INLINE bool is_same_function(const struct frame *a, const struct frame *b)
{
	return str_eq(a->function, b->function) && str_eq(a->module, b->module);
}

/* Whether the sample @rec differs from the lone bin @first in nothing that is kept but its count.
 */
ALWAYS_INLINE bool continues(const struct record *first, const struct record *rec)
{
	const struct frame *a = first->frames, *b = rec->frames;

	return rec->kind == RECORD_SAMPLE && rec->depth == 1 && a->size == b->size &&
	       !a->line == !b->line && is_same_function(a, b) &&
	       unit_is_same(&first->unit, &rec->unit);
}

/* Add the first of @records, and as one with it the bins of its function that follow. */
static int add_bins(struct profile *profile, const struct record **records,
		    const struct record *end, struct error *err)
{
	struct record sum = *(*records)++;

	if (unit_is_exact(&sum.unit)) {
		for (; *records < end && continues(&sum, *records); ++*records)
			sum.count += (*records)->count;
	}
	return take_record(&profile->sink, &sum, err);
}

/* Fetch the nodes that the @n keys probably have, and their names, which lie all over memory. */
static void prefetch_nodes(const struct profile *profile, const struct node_key *keys, size_t n)
{
	uint32_t ids[2 * RECORD_BATCH];

	for (size_t i = 0; i < n; i++)
		table_prefetch(&profile->node_index, keys[i].hash);
	for (size_t i = 0; i < n; i++) {
		ids[i] = table_guess(&profile->node_index, keys[i].hash);
		if (ids[i] != NO_ID) {
			__builtin_prefetch(&profile->nodes.v[ids[i]]);
			__builtin_prefetch(&profile->nodes.v[ids[i]].newest_edge);
		}
	}
	for (size_t i = 0; i < n; i++) {
		if (ids[i] != NO_ID)
			__builtin_prefetch(profile->nodes.v[ids[i]].name.p);
	}
}

/* Add the run of named arcs at *@records. One with the same caller as the last needs no key for it.
 */
static int add_arcs(struct profile *profile, const struct record **records,
		    const struct record *end, struct error *err)
{
	const struct record *arcs = *records;
	struct node_key keys[2 * RECORD_BATCH], *key = keys;
	bool new_caller[RECORD_BATCH];
	size_t n = 0;

	for (; arcs + n < end && is_named(&arcs[n], RECORD_ARC); n++) {
		const struct frame *frames = arcs[n].frames;

		new_caller[n] = !n || !is_same_function(&frames[1], &arcs[n - 1].frames[1]);
		*key++ = key_of(profile, frames[0].module, frames[0].function);
		if (new_caller[n])
			*key++ = key_of(profile, frames[1].module, frames[1].function);
	}
	*records += n;
	if (profile->nodes.n >= MANY_NODES)
		prefetch_nodes(profile, keys, (size_t)(key - keys));
	key = keys;
	for (uint32_t i = 0, caller = NO_ID; i < n; i++) {
		uint32_t callee = node_of(profile, *key++);

		if (new_caller[i])
			caller = node_of(profile, *key++);
		observe(profile, &arcs[i]);
		if (add_calls(profile, &arcs[i], caller, callee, err) < 0)
			return -1;
	}
	return 0;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, sink);
	const struct arc_filter *dropped = profile->options.dropped;
	bool plain = is_by_plain_name(profile) && !(dropped && dropped->patterns.n);
	int rc = 0;

	for (const struct record *end = records + n; !rc && records < end;) {
		if (plain && is_named(records, RECORD_SAMPLE))
			rc = add_bins(profile, &records, end, err);
		else if (plain && is_named(records, RECORD_ARC))
			rc = add_arcs(profile, &records, end, err);
		else
			rc = take_record(sink, records++, err);
	}
	return rc;
}

/* A report is right without its notes, so a malformed one is passed over. */
static int take_note(struct sink *sink, struct str line, struct error *err)
{
	struct profile *profile = container_of(sink, struct profile, sink);
	struct histogram hist;

	if (histogram_parse(line, &profile->arena, &hist, err) > 0 &&
	    str_eq(hist.unit.name, STR("seconds")))
		profile->clock_rate = MAX(profile->clock_rate, hist.unit.div);
	return 0;
}

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){
		.sink = { .record = take_record, .records = take_records, .note = take_note },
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
	vec_free(&profile->block_runs);
	vec_free(&profile->node_runs);
	vec_free(&profile->node_functions);
	vec_free(&profile->changed_names);
	vec_free(&profile->node_marks);
	vec_free(&profile->edge_marks);
	names_free(&profile->modules);
	names_free(&profile->labels);
	names_free(&profile->units);
	names_free(&profile->original_names);
	pairs_free(&profile->block_keys);
	profile_seal(profile);
	output_free(&profile->scratch);
	output_free(&profile->changed);
	arena_free(&profile->arena);
}
