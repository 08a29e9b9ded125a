#include "analysis/nodes.h"

#include "name/fold.h"
#include "name/namesakes.h"

#define NO_LABEL STR("[no label]")

/* @name with its templates folded or its clone suffixes removed. The result is remembered. */
static struct str changed_name(struct profile *profile, struct str name)
{
	uint32_t id = strings_add(&profile->original_names, name);

	if (id < profile->changed_names.n)
		return profile->changed_names.v[id];
	name = profile->original_names.keys.v[id];
	if (profile->options.strip_clones)
		name = name_identity(whole_names_find(&profile->whole_names, name),
				     &profile->scratch);
	if (profile->options.fold_templates)
		name = name_fold_templates(name, &profile->name);
	if (profile->options.namesakes)
		name = namesakes_join(profile->options.namesakes, name);
	vec_add(&profile->changed_names, arena_copy(&profile->arena, name));
	return profile->changed_names.v[id];
}

static bool is_rejected(struct profile *profile, const struct frame *frame, struct str name)
{
	struct selection *selection = profile->options.selection;

	return selection_has_frames(selection) &&
	       !selection_admits_frame(selection, frame, name, &profile->whole_names);
}

ALWAYS_INLINE uint32_t module_number(struct profile *profile, struct str module)
{
	return module_ids_find(&profile->module_ids, &profile->modules, module);
}

/* The node with this name, module and visibility, which is added if it is new. */
static uint32_t find_node(struct profile *profile, struct str name, uint32_t module, bool hidden)
{
	uint64_t hash = hash_bytes(name.p, name.len, module);
	struct table_probe probe = table_probe(hash);

	for (uint32_t id; (id = table_next(&profile->node_index, &probe)) != NO_ID;) {
		const struct node *node = &profile->nodes.v[id];

		if (node->module == module && node->hidden == hidden && str_eq(node->name, name))
			return id;
	}
	table_insert(&profile->node_index, hash, profile->nodes.n);
	vec_add(&profile->nodes, (struct node){ .name = arena_copy(&profile->arena, name),
						.module = module,
						.hidden = hidden });
	return (uint32_t)profile->nodes.n - 1;
}

static void add_place(struct profile *profile, const struct frame *frame)
{
	enum grouping by = profile->options.by;
	struct frame group = frame_coarsened(frame, by);

	vec_add(&profile->places,
		(struct node_place){
			.address = group.address,
			.has_address = group.address_kind != ADDRESS_NONE,
			.file = by == BY_ADDRESS ? 0 : strings_add(&profile->files, group.file),
			.line = by == BY_ADDRESS ? 0 : group.line,
		});
}

static void add_function_to_place(struct profile *profile, uint32_t id, struct str function)
{
	struct node_place *place = &profile->places.v[id];
	int order = place->function.p ? str_cmp(function, place->function) : -1;

	place->several_functions |= order && place->function.p;
	if (order >= 0)
		return;
	/* The lines of a function mostly come together, and can share one copy of its name. */
	if (id && function.len && str_eq(place[-1].function, function))
		place->function = place[-1].function;
	else
		place->function = arena_copy(&profile->arena, function);
}

static uint32_t group_node(struct profile *profile, const struct frame *frame)
{
	enum grouping by = profile->options.by;
	uint32_t module = module_number(profile, frame->module);

	if (by == BY_FUNCTION && frame->function.len)
		return find_node(profile, frame->function, module, false);

	struct str name = group_name(frame, by, &profile->name);
	uint32_t id = find_node(profile, name, module,
				is_by_place(by) && is_rejected(profile, frame, name));

	if (by != BY_FUNCTION && id == profile->places.n)
		add_place(profile, frame);
	if (is_by_place(by))
		add_function_to_place(profile, id, frame->function);
	return id;
}

uint32_t profile_node(struct profile *profile, const struct frame *frame)
{
	struct frame renamed;

	if ((profile->options.fold_templates || profile->options.strip_clones) &&
	    frame->function.len) {
		renamed = *frame;
		renamed.function = changed_name(profile, frame->function);
		frame = &renamed;
	}

	uint32_t id = group_node(profile, frame);

	if (profile->options.keep_files && frame->file.len)
		pairs_add(&profile->node_files, id, strings_add(&profile->files, frame->file));
	return id;
}

uint32_t profile_label_node(struct profile *profile, const struct frame *label,
			    const struct frame *leaf)
{
	struct str name = label && label->function.len ? label->function : NO_LABEL;

	return find_node(profile, name, module_number(profile, STR("")),
			 is_rejected(profile, leaf, name));
}

void profile_prefetch_nodes(struct profile *profile, const struct record *records, size_t n)
{
	uint64_t hashes[RECORD_BATCH];

	bool are_scattered = records->kind == RECORD_ARC ? profile->options.arcs != USE_LABELS
							 : profile->options.by == BY_ADDRESS;

	if (profile->nodes.n < CACHED_NODES || !are_scattered)
		return;
	for (size_t i = 0; i < n; i++) {
		struct str name =
			group_name(records[i].frames, profile->options.by, &profile->name);

		hashes[i] = hash_bytes(name.p, name.len, profile->module_ids.last_module);
		table_prefetch(&profile->node_index, hashes[i]);
	}
	for (size_t i = 0; i < n; i++) {
		uint32_t id = table_guess(&profile->node_index, hashes[i]);

		if (id == NO_ID)
			continue;
		prefetch(&profile->nodes.v[id].calls);
		if (id < profile->edge_index.nodes.n)
			prefetch(&profile->edge_index.nodes.v[id]);
		if (id < profile->places.n)
			prefetch(profile->places.v[id].function.p);
		prefetch(profile->nodes.v[id].name.p);
	}
}

int node_cmp(const struct profile *profile, const struct node *a, const struct node *b)
{
	int order = str_cmp(a->name, b->name);

	return order ? order : str_cmp(node_module(profile, a), node_module(profile, b));
}
