#include "report/flame/tree.h"

#include "analysis/stacks.h"
#include "base/limits.h"
#include "report/diff/units.h"

#define ROOT STR("all")
#define DEEPER STR("[deeper frames]")

static uint32_t child_of(struct flame_tree *tree, uint32_t parent, uint32_t name,
			 enum flame_kind kind)
{
	uint32_t id = pairs_add(&tree->path_index, parent, (uint64_t)name * FLAME_KINDS + kind);

	if (id == tree->paths.n)
		vec_add(&tree->paths,
			(struct flame_path){ .parent = parent, .name = name, .kind = kind });
	return id;
}

static bool is_nameless(const struct frame *frame)
{
	return !frame->function.len || str_eq(frame->function, UNKNOWN_FUNCTION);
}

/* Paths differ between builds and machines, so only their last components are kept. */
static uint32_t name_group(struct flame_tree *tree, const struct frame *frame, struct str name)
{
	enum grouping by = tree->groups.options.by;
	struct str module = str_basename(frame->module);

	if (by == BY_MODULE || by == BY_FILE || (by == BY_LINE && frame->file.len && frame->line))
		name = str_basename(name);
	else if (is_nameless(frame) && module.len && !str_eq(module, name))
		name = arena_printf(&tree->arena, "%.*s in %.*s", STR_FMT(name), STR_FMT(module));
	return names_add(&tree->names, name);
}

static uint32_t name_of(struct flame_tree *tree, const struct frame *frame)
{
	if (frame->role == FRAME_LABEL)
		return names_add(&tree->names, frame->function);

	uint32_t group = profile_node(&tree->groups, frame);

	if (group == tree->group_names.n)
		vec_add(&tree->group_names,
			name_group(tree, frame, tree->groups.nodes.v[group].name));
	return tree->group_names.v[group];
}

static enum flame_kind kind_of(const struct flame_tree *tree, const struct frame *frame)
{
	enum grouping by = tree->groups.options.by;

	if (frame->role == FRAME_LABEL)
		return FLAME_OTHER;
	if (str_eq(frame->module, STR("[kernel]")))
		return FLAME_KERNEL;
	if (by == BY_MODULE || by == BY_FILE)
		return FLAME_CODE;
	if (is_nameless(frame))
		return FLAME_OTHER;
	return frame->role == FRAME_INLINE && !tree->compared ? FLAME_INLINED : FLAME_CODE;
}

static uint32_t path_of(struct flame_tree *tree, const struct record *rec)
{
	const struct profile_options *options = &tree->groups.options;
	uint32_t path = 0, depth = 0;

	for (size_t i = rec->depth; i--;) {
		const struct frame *frame = &rec->frames[i];
		uint32_t name = name_of(tree, frame);

		/* Calls within one file or module are not steps. */
		if ((options->by == BY_FILE || options->by == BY_MODULE) && path &&
		    tree->paths.v[path].name == name)
			continue;
		if (++depth > FLAME_DEPTH)
			return child_of(tree, path, names_add(&tree->names, DEEPER), FLAME_OTHER);
		path = child_of(tree, path, name, kind_of(tree, frame));
	}
	return path;
}

static int add_sample(struct sink *sink, const struct record *rec, struct error *err)
{
	struct flame_tree *tree = container_of(sink, struct flame_tree, adder);
	amount_t amount, *sum = &tree->paths.v[0].cost[tree->side].total;

	if (rec->kind != RECORD_SAMPLE)
		return 0;
	if (unit_amount(&rec->unit, rec->count, &amount, err) < 0)
		return -1;
	if ((*sum += amount) >> 120)
		return count_overflow(err);
	if (tree->side == NEW && count_add(&tree->paths.v[0].samples, rec->count, err) < 0)
		return -1;

	uint32_t id = path_of(tree, rec);
	struct flame_path *path = &tree->paths.v[id];

	path->cost[tree->side].self += amount;
	path->cost[tree->side].total += amount;
	path->samples += tree->side == NEW ? rec->count : 0;
	return 0;
}

/* Returns 1 if the graph is of this @unit, and 0 if not. */
static int meet_unit(struct flame_tree *tree, struct str unit, struct error *err)
{
	const char *wanted = tree->groups.options.unit;

	names_add(&tree->unit_names, unit);
	if (tree->unit_names.keys.n > LIMIT_UNITS)
		return error_set(err, "more than the limit of %d units", LIMIT_UNITS);
	if (wanted ? !str_eq(unit, str_of(wanted)) : tree->unit_names.keys.n > 1)
		return 0;
	tree->units[tree->side] = arena_copy(&tree->arena, unit);
	return 1;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct flame_tree *tree = container_of(sink, struct flame_tree, sink);

	if (rec->kind == RECORD_BLOCK || !rec->count)
		return 0;
	if (rec->kind == RECORD_ARC)
		return sink_record(&tree->held.sink, rec, err);

	int drawn = str_eq(rec->unit.name, tree->units[tree->side])
			    ? 1
			    : meet_unit(tree, rec->unit.name, err);

	if (drawn <= 0)
		return drawn;
	tree->has_functions |= rec->frames[0].function.len > 0;
	tree->has_stacks |= record_has_stack(rec);
	return sink_record(tree->has_stacks ? &tree->adder : &tree->holder.sink, rec, err);
}

void flame_tree_init(struct flame_tree *tree, const struct profile_options *options, bool compared)
{
	/* Any other grouping needs more than the function, so its frames are held whole. */
	enum grouping held_by = options->by == BY_FUNCTION ? BY_FUNCTION : BY_ADDRESS;

	*tree = (struct flame_tree){ .sink.record = take_record,
				     .adder.record = add_sample,
				     .compared = compared,
				     .side = compared ? OLD : NEW };
	tally_init(&tree->held);
	buckets_init(&tree->holder, &(struct bucket_options){ .by = held_by }, &tree->held.sink);
	profile_init(&tree->groups, options);
	tree->groups.options.strip_clones = compared;
	child_of(tree, NO_ID, names_add(&tree->names, ROOT), FLAME_OTHER);
}

void flame_tree_free(struct flame_tree *tree)
{
	vec_free(&tree->paths);
	vec_free(&tree->group_names);
	names_free(&tree->names);
	names_free(&tree->unit_names);
	pairs_free(&tree->path_index);
	tally_free(&tree->held);
	buckets_free(&tree->holder);
	profile_free(&tree->groups);
	arena_free(&tree->arena);
}

static int check_units(const struct flame_tree *tree, struct error *err)
{
	const char *wanted = tree->groups.options.unit;
	struct output list = { 0 };

	if (wanted ? tree->units[tree->side].len || !tree->unit_names.keys.n
		   : tree->unit_names.keys.n <= 1)
		return 0;
	vec_each(name, &tree->unit_names.keys)
		output_printf(&list, " %.*s", STR_BRIEF(*name));
	error_set(err, "a flame graph shows one unit; give --unit one of:%.*s",
		  STR_FMT(output_bytes(&list)));
	output_free(&list);
	return -1;
}

/* The root has had its sums all along, to catch an overflow. */
static void add_up(struct flame_tree *tree)
{
	for (size_t i = tree->paths.n; --i;) {
		const struct flame_path *path = &tree->paths.v[i];
		struct flame_path *parent = &tree->paths.v[path->parent];

		if (!path->parent)
			continue;
		parent->samples += path->samples;
		for (enum side side = OLD; side < SIDES; side++)
			parent->cost[side].total += path->cost[side].total;
	}
}

int flame_tree_finish(struct flame_tree *tree, struct error *err)
{
	bool estimate = !tree->has_stacks && stacks_need_estimate(&tree->held);
	const struct str *units = tree->units;

	if (check_units(tree, err) < 0)
		return -1;
	if (estimate)
		tally_sort(&tree->held);
	if ((estimate ? stacks_estimate : tally_emit)(&tree->held, &tree->adder, err) < 0)
		return -1;
	tree->estimated |= estimate;
	if (tree->side == OLD) {
		tree->side = NEW;
		tree->has_stacks = false;
		names_free(&tree->unit_names);
		tally_free(&tree->held);
		tally_init(&tree->held);
		return 0;
	}
	if (units[OLD].len && units[NEW].len && !units_comparable(units[OLD], units[NEW]))
		return units_differ(units[OLD], units[NEW], err);
	if (!units[NEW].len)
		error_warn(err, "no samples, so the graph is empty");
	else if (!tree->has_functions && tree->groups.options.by != BY_MODULE)
		error_warn(err, "the records have no functions; pipe them through prof-symbolize");
	add_up(tree);
	return 0;
}
