/* Finding a frame's node, and the edge between two nodes. */
#include "analysis/profile.h"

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

static bool is_admitted(struct profile *profile, struct str place, struct str function)
{
	struct output *both = &profile->changed;

	both->buffer.n = 0;
	output_str(both, place);
	output_char(both, '\t');
	output_str(both, function);

	uint32_t id = names_add(&profile->judged, output_bytes(both));

	if (id == profile->admitted.n)
		vec_add(&profile->admitted,
			name_filter_admits_either(profile->options.filter, place, function));
	return profile->admitted.v[id];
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
	struct str name, function;
	uint64_t hash;
	uint32_t module;
};

/* The name may lie in @scratch. */
ALWAYS_INLINE struct node_key key_of(struct profile *profile, const struct frame *frame,
				     struct output *scratch)
{
	const struct profile_options *options = &profile->options;
	struct node_key key = { frame->function, frame->function, 0,
				module_of(profile, frame->module) };

	if ((options->fold_templates || options->strip_clones) && key.function.len)
		key.name = key.function = changed_name(profile, key.function);
	if (options->by != BY_FUNCTION || !key.function.len) {
		struct frame changed = *frame;

		changed.function = key.function;
		key.name = group_name(&changed, options->by, scratch);
		if (is_by_place(options->by) && name_filter_is_set(options->filter) &&
		    !is_admitted(profile, key.name, key.function))
			key.name = FILTERED_OUT;
	}
	key.hash = hash_bytes(key.name.p, key.name.len, key.module);
	return key;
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

ALWAYS_INLINE uint32_t node_of(struct profile *profile, const struct node_key *key)
{
	struct table_probe probe = table_probe(key->hash);
	uint32_t id;

	while ((id = table_next(&profile->node_index, &probe)) != NO_ID) {
		if (profile->nodes.v[id].module == key->module &&
		    str_eq(profile->nodes.v[id].name, key->name))
			break;
	}
	if (id == NO_ID) {
		id = (uint32_t)profile->nodes.n;
		table_insert(&profile->node_index, key->hash, id);
		vec_add(&profile->nodes,
			(struct node){ .name = arena_copy(&profile->arena, key->name),
				       .module = key->module });
	}
	if (is_by_place(profile->options.by))
		note_function(profile, id, key->function);
	return id;
}

/* Fetch the nodes that the @n keys probably have, and their names, which lie all over memory. */
static void prefetch_nodes(const struct profile *profile, const struct node_key *keys, size_t n)
{
	uint32_t ids[NODE_BATCH];

	for (size_t i = 0; i < n; i++)
		table_prefetch(&profile->node_index, keys[i].hash);
	for (size_t i = 0; i < n; i++) {
		ids[i] = table_guess(&profile->node_index, keys[i].hash);
		if (ids[i] == NO_ID)
			continue;
		prefetch(&profile->nodes.v[ids[i]]);
		prefetch(&profile->nodes.v[ids[i]].newest_edge);
		if (ids[i] < profile->node_functions.n)
			prefetch(&profile->node_functions.v[ids[i]]);
	}
	for (size_t i = 0; i < n; i++) {
		if (ids[i] == NO_ID)
			continue;
		prefetch(profile->nodes.v[ids[i]].name.p);
		if (ids[i] < profile->node_functions.n)
			prefetch(profile->node_functions.v[ids[i]].p);
	}
}

static void find_batch(struct profile *profile, const struct frame *const *frames, size_t n,
		       size_t period, uint32_t *ids)
{
	struct node_key keys[NODE_BATCH];
	uint32_t found[NODE_BATCH];
	size_t distinct = 0, first_repeat = profile->options.by == BY_FUNCTION ? period : n;

	/* For a start, `ids` are positions in `keys`. */
	for (size_t i = 0; i < n; i++) {
		if (i >= first_repeat && frames_share_function(frames[i], frames[i - period])) {
			ids[i] = ids[i - period];
			continue;
		}
		keys[distinct] = key_of(profile, frames[i], &profile->scratch[distinct]);
		ids[i] = (uint32_t)distinct++;
	}
	if (profile->nodes.n >= MANY_NODES)
		prefetch_nodes(profile, keys, distinct);
	for (size_t i = 0; i < distinct; i++)
		found[i] = node_of(profile, &keys[i]);
	for (size_t i = 0; i < n; i++)
		ids[i] = found[ids[i]];
}

void profile_nodes(struct profile *profile, const struct frame *const *frames, size_t n,
		   size_t period, uint32_t *ids)
{
	for (size_t done = 0; done < n; done += NODE_BATCH)
		find_batch(profile, frames + done, MIN(n - done, NODE_BATCH), period, ids + done);
}

uint32_t profile_node(struct profile *profile, const struct frame *frame)
{
	struct node_key key = key_of(profile, frame, profile->scratch);

	return node_of(profile, &key);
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
uint32_t profile_edge(struct profile *profile, uint32_t caller, uint32_t callee)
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
	vec_add(&profile->edges, (struct edge){ .caller = caller, .callee = callee });
	vec_add(&profile->is_arc, false);
	to->newest_edge = (uint32_t)profile->edges.n;
	return to->newest_edge - 1;
}
