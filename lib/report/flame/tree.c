#include "report/flame/tree.h"

#include "analysis/stacks.h"
#include "name/fold.h"
#include "name/module.h"
#include "report/diff/units.h"
#include "report/flame/align.h"
#include "sink/cpu_time.h"

#define ROOT STR("all")
#define DEEPER STR("[deeper frames]")
/* A sum that needs more bits than this has overflowed. */
#define AMOUNT_BITS 120

/* The path of a frame that stands for no code. */
static uint32_t find_marker(struct flame_tree *tree, uint32_t parent, struct str name)
{
	return flame_path_add(tree, &(struct flame_path){ .parent = parent,
							  .name = strings_add(&tree->names, name),
							  .kind = FLAME_OTHER });
}

static bool is_nameless(const struct frame *frame)
{
	return !frame->function.len || str_eq(frame->function, UNKNOWN_FUNCTION);
}

static uint32_t add_function(struct flame_tree *tree, struct str name)
{
	uint32_t id = strings_add(&tree->names, name);

	vec_extend(&tree->functions, (size_t)id + 1);
	tree->functions.v[id] = tree->names.keys.v[id];
	return id;
}

static uint32_t name_function(struct flame_tree *tree, struct str name)
{
	if (!tree->compared && !tree->options.fold_templates)
		return add_function(tree, name);

	uint32_t id = strings_add(&tree->unfolded, name);

	if (id == tree->folded_names.n) {
		if (tree->compared)
			name = name_identity(name, &tree->scratch[0]);
		if (tree->options.fold_templates)
			name = name_fold_templates(name, &tree->scratch[1]);
		vec_add(&tree->folded_names, add_function(tree, name));
	}
	return tree->folded_names.v[id];
}

/* A label or the root of an incomplete stack, which keeps its name in any grouping. */
static bool is_marker(const struct frame *frame)
{
	return frame->role == FRAME_LABEL || str_eq(frame->function, TRUNCATED_FUNCTION);
}

static bool groups_whole_files(const struct flame_tree *tree)
{
	return tree->options.by == BY_FILE || tree->options.by == BY_MODULE;
}

static uint32_t name_frame(struct flame_tree *tree, const struct frame *frame)
{
	if (is_marker(frame))
		return strings_add(&tree->names, frame->function);

	struct str name = group_name(frame, tree->options.by, &tree->scratch[0]);
	struct output *text = &tree->scratch[1];

	/* A file or module is labelled with its base name. Its whole path is the origin. */
	if (groups_whole_files(tree) ||
	    (tree->options.by == BY_LINE && frame->file.len && frame->line))
		return strings_add(&tree->names, str_basename(name));
	if (!is_nameless(frame))
		return name_function(tree, frame->function);

	struct str module = str_basename(frame->module);

	text->buffer.n = 0;
	output_str(text, name);
	if (module.len && !str_eq(module, name)) {
		output_str(text, STR(" in "));
		output_str(text, module);
	}
	return strings_add(&tree->names, output_bytes(text));
}

/*
 * What two builds agree on about a module: "libc" for "/lib/libc.so.6", and nothing for the
 * program, which may have been renamed.
 */
static struct str library_stem(struct str module)
{
	struct str name = str_basename(module);
	const char *suffix = name.len ? memmem(name.p, name.len, ".so", strlen(".so")) : nullptr;

	return suffix && !module_is_program(module) ? str_between(name.p, suffix) : STR("");
}

static uint32_t origin_of(struct flame_tree *tree, const struct frame *frame)
{
	enum grouping by = tree->options.by;
	struct str origin = frame->module;

	if (is_marker(frame))
		return 0;
	if (tree->compared)
		origin = library_stem(origin);
	else if ((by == BY_FILE || by == BY_LINE) && frame->file.len)
		origin = frame->file;
	if (!str_eq(origin, tree->origins.keys.v[tree->last_origin]))
		tree->last_origin = strings_add(&tree->origins, origin);
	return tree->last_origin;
}

static enum flame_kind kind_of(const struct flame_tree *tree, const struct frame *frame)
{
	if (is_marker(frame))
		return FLAME_OTHER;
	if (str_eq(frame->module, KERNEL_MODULE))
		return FLAME_KERNEL;
	if (groups_whole_files(tree))
		return FLAME_CODE;
	if (is_nameless(frame))
		return FLAME_OTHER;
	return frame->role == FRAME_INLINE ? FLAME_INLINED : FLAME_CODE;
}

/* Two runs share no thread ids or file names, so a comparison has no labels unless one is named. */
static bool is_root(const struct flame_tree *tree, const struct frame *label)
{
	if (tree->options.by_key.len)
		return str_eq(label->module, tree->options.by_key);
	return !label_is_tag(label) && !tree->compared;
}

/* Note what @frame tells of the program that it is from. */
static void note_build(struct flame_tree *tree, const struct frame *frame)
{
	tree->shows_inlining[tree->side] |= frame->line || frame->role == FRAME_INLINE;
	if (tree->side == OLD || is_marker(frame) || str_eq(frame->module, tree->program) ||
	    !module_is_program(frame->module))
		return;
	if (tree->program.len)
		tree->has_several_programs = true;
	else
		tree->program = arena_copy(&tree->arena, frame->module);
}

static uint32_t path_of(struct flame_tree *tree, const struct record *rec)
{
	uint32_t path = 0, depth = 0;

	for (size_t i = rec->depth; i--;) {
		const struct frame *frame = &rec->frames[i];

		if (frame->role == FRAME_LABEL && !is_root(tree, frame))
			continue;
		if (tree->compared)
			note_build(tree, frame);

		struct flame_path key = { .parent = path,
					  .name = name_frame(tree, frame),
					  .origin = origin_of(tree, frame),
					  .kind = kind_of(tree, frame) };
		const struct flame_path *caller = &tree->paths.v[path];

		/* A call within one file or module adds no frame. */
		if (groups_whole_files(tree) && caller->kind != FLAME_OTHER &&
		    caller->name == key.name && caller->origin == key.origin &&
		    caller->kind == key.kind)
			continue;
		if (++depth > FLAME_DEPTH)
			return find_marker(tree, path, DEEPER);
		path = flame_path_add(tree, &key);
	}
	return path;
}

static bool stack_matches(struct flame_tree *tree, struct selector *selector,
			  const struct record *rec)
{
	bool any = false;

	for (size_t i = 0; i < rec->depth; i++)
		any |= selector_matches(selector, &rec->frames[i], &tree->whole_names);
	return any;
}

static bool is_selected(struct flame_tree *tree, const struct record *rec)
{
	struct selection *selection = tree->options.selection;

	if (!selection)
		return true;

	bool included =
		!selection->only.patterns.list.n || stack_matches(tree, &selection->only, rec);

	return !stack_matches(tree, &selection->exclude, rec) && included;
}

static int add_sample(struct sink *sink, const struct record *rec, struct error *err)
{
	struct flame_tree *tree = container_of(sink, struct flame_tree, adder);
	amount_t amount, *sum = &tree->paths.v[0].cost[tree->side].total;

	if (rec->kind != RECORD_SAMPLE)
		return 0;

	count_t samples = tree->side == NEW ? record_samples(rec) : 0;

	if (unit_amount(&rec->unit, rec->count, &amount, err) < 0)
		return -1;
	tree->has_root_label |= tree->options.by_key.len && record_label(rec, tree->options.by_key);
	if (!is_selected(tree, rec)) {
		tree->left_out += tree->side == NEW ? amount : 0;
		return tree->left_out >> AMOUNT_BITS ? count_overflow(err) : 0;
	}
	if ((*sum += amount) >> AMOUNT_BITS)
		return count_overflow(err);
	if (count_add(&tree->paths.v[0].samples, samples, err) < 0)
		return -1;

	uint32_t id = path_of(tree, rec);
	struct flame_path *path = &tree->paths.v[id];

	path->cost[tree->side].self += amount;
	if (id) {
		path->cost[tree->side].total += amount;
		path->samples += samples;
	}
	return 0;
}

static int route_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct flame_tree *tree = container_of(sink, struct flame_tree, input.router);
	struct sink *stackless = &tree->input.coarsener.sink;

	if (rec->kind == RECORD_ARC)
		return sink_record(stackless, rec, err);
	if (!tree->units[tree->side].len)
		tree->units[tree->side] = arena_copy(&tree->arena, rec->unit.name);
	tree->has_functions |= rec->frames[0].function.len > 0;
	tree->samples_known &= tree->side == OLD || unit_has_sample_count(&rec->unit);
	return sink_record(record_has_stack(rec) ? &tree->adder : stackless, rec, err);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	return rec->kind == RECORD_BLOCK || !rec->count ? 0 : sink_record(sink->next, rec, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct flame_tree *tree = container_of(sink, struct flame_tree, sink);

	whole_names_add(&tree->whole_names, fact);
	return sink_fact(sink->next, fact, err);
}

static void start_input(struct flame_tree *tree)
{
	struct flame_input *input = &tree->input;

	tally_init(&input->stackless);
	/* Estimating stacks needs the functions, which grouping by line or file would drop. */
	coarsener_init(&input->coarsener,
		       tree->options.by == BY_FUNCTION ? BY_FUNCTION : BY_ADDRESS,
		       &input->stackless.sink);
	input->router = (struct sink){ .record = route_record };
	cpu_time_sink_init(&input->cpu_time, &input->router);
	tree->sink.next = unit_filter_init(&input->unit_filter, tree->options.unit, DEFAULT_UNIT,
					   &input->cpu_time);
}

static void free_input(struct flame_input *input)
{
	unit_filter_free(&input->unit_filter);
	coarsener_free(&input->coarsener);
	tally_free(&input->stackless);
}

void flame_tree_init(struct flame_tree *tree, const struct profile_options *options, bool compared)
{
	*tree = (struct flame_tree){ .sink = { .record = take_record, .fact = take_fact },
				     .adder.record = add_sample,
				     .options = *options,
				     .compared = compared,
				     .samples_known = true,
				     .side = compared ? OLD : NEW };
	if (options->by == BY_LABEL)
		tree->options.by = BY_FUNCTION;
	else
		tree->options.by_key = STR("");
	start_input(tree);
	strings_add(&tree->origins, STR(""));
	find_marker(tree, NO_ID, ROOT);
}

void flame_tree_free(struct flame_tree *tree)
{
	free_input(&tree->input);
	vec_free(&tree->paths);
	vec_free(&tree->functions);
	whole_names_free(&tree->whole_names);
	vec_free(&tree->folded_names);
	strings_free(&tree->names);
	strings_free(&tree->origins);
	strings_free(&tree->unfolded);
	pairs_free(&tree->path_index);
	output_free(&tree->scratch[0]);
	output_free(&tree->scratch[1]);
	arena_free(&tree->arena);
}

/* Add the samples that have no stack. If there are arcs, estimate stacks from them. */
static int add_stackless(struct flame_tree *tree, struct error *err)
{
	struct tally *stackless = &tree->input.stackless;

	if (!stacks_need_estimate(stackless))
		return tally_emit(stackless, &tree->adder, err);
	tree->estimated = true;
	tally_sort(stackless);
	return stacks_estimate(stackless, &tree->adder, err);
}

/* Add each path to its callers. add_sample() keeps the root's sums, to check them for overflow. */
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
	const struct str *units = tree->units;

	if (unit_filter_finish(&tree->input.unit_filter, err) < 0 || add_stackless(tree, err) < 0)
		return -1;
	if (tree->side == OLD) {
		tree->side = NEW;
		free_input(&tree->input);
		start_input(tree);
		return 0;
	}
	if (units[OLD].len && units[NEW].len && !units_comparable(units[OLD], units[NEW]))
		return units_differ(units[OLD], units[NEW], err);
	if (units[NEW].len && tree->options.by_key.len && !tree->has_root_label)
		return error_set(err, "no sample has the label '%.*s'",
				 STR_BRIEF(tree->options.by_key));
	if (tree->options.selection)
		selection_warn_unmatched(tree->options.selection, err);
	if (!units[NEW].len)
		error_warn(err, "no samples, so the graph is empty");
	else if (!tree->has_functions && tree->options.by != BY_MODULE)
		error_warn(err, "the records have no functions; pipe them through prof-symbolize");
	if (tree->compared)
		flame_align_builds(tree, err);
	add_up(tree);
	vec_extend(&tree->functions, tree->names.keys.n);
	vec_each(name, &tree->functions)
		*name = whole_names_find(&tree->whole_names, *name);
	whole_names_warn_missing(&tree->whole_names, err);
	return 0;
}
