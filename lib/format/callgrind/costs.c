#include "format/callgrind/costs.h"

#include "format/common/export_names.h"

const struct frame *costs_frame(const struct costs *costs, size_t number)
{
	static const char name[] = "[unknown caller]";
	static const struct frame unknown_caller = { .function = { name, sizeof(name) - 1 } };

	return number < costs->tally->frames.n ? &costs->tally->frames.v[number] : &unknown_caller;
}

/* The number of the name that has been put together in @text, which is left empty. */
static uint32_t take_name(struct strings *names, struct output *text)
{
	uint32_t id = strings_add(names, text->buffer.n ? output_bytes(text) : STR("???"));

	text->buffer.n = 0;
	return id;
}

static uint32_t object_of(struct costs *costs, struct str module, struct output *text)
{
	output_name(text, module);

	uint32_t object = take_name(&costs->objects, text);

	vec_extend(&costs->source_dirs, object + 1);
	return object;
}

static struct cost_frame name_frame(struct costs *costs, uint32_t number, struct output *text)
{
	struct frame frame = *costs_frame(costs, number);
	struct cost_frame named = { .function = NO_ID };

	if (frame.role == FRAME_LABEL && label_is_tag(&frame))
		return named;
	/* A label that the user asked for is written as a caller. */
	if (frame.role == FRAME_LABEL)
		frame = (struct frame){ .function = frame.function };

	uint32_t object = object_of(costs, frame.module, text);

	if (frame.file.len && frame.file.p[0] != '/' && costs->source_dirs.v[object].len) {
		output_name(text, costs->source_dirs.v[object]);
		output_char(text, '/');
	}
	output_name(text, frame.file);
	named.file = take_name(&costs->files, text);
	if (frame.role == FRAME_INLINE)
		return named;
	output_function(text, &frame);

	uint32_t name = take_name(&costs->names, text);

	named.function = pairs_add(&costs->function_keys, object, name);
	if (named.function == costs->functions.n)
		vec_add(&costs->functions, (struct cost_function){ .object = object,
								   .file = named.file,
								   .name = name,
								   .entry_frame = number });
	return named;
}

static void name_frames(struct costs *costs)
{
	const struct tally *tally = costs->tally;
	struct output text = {};

	vec_each(fact, &tally->facts.list) {
		if (fact->kind == FACT_MODULE && fact->module.source.len) {
			uint32_t object = object_of(costs, fact->module.path, &text);

			costs->source_dirs.v[object] = fact->module.source;
		}
	}
	for (uint32_t i = 0; i <= tally->frames.n; i++) {
		bool repeats =
			i && frames_share_names(costs_frame(costs, i), costs_frame(costs, i - 1));

		costs->frames[i] = repeats ? costs->frames[i - 1] : name_frame(costs, i, &text);
	}
	output_free(&text);
}

static void find_sites(struct costs *costs, const struct tally_entry *entry)
{
	costs->sites.n = 0;
	for (size_t innermost = 0, i = 0; i < entry->depth; i++) {
		uint32_t function = costs->frames[entry->frames[i]].function;

		if (function != NO_ID)
			vec_add(&costs->sites,
				(struct cost_site){ function, entry->frames[innermost] });
		if (function != NO_ID || costs_frame(costs, entry->frames[i])->role == FRAME_LABEL)
			innermost = i + 1;
	}
}

static uint32_t add_row(struct costs *costs, struct cost_site site, uint32_t callee)
{
	vec_add(&costs->rows, (struct cost_row){ .site = site, .callee = callee });
	vec_extend(&costs->values, costs->rows.n * costs->width);
	if (callee != NO_ID)
		costs->functions.v[callee].called = true;
	return (uint32_t)costs->rows.n - 1;
}

/* Most rows are of self cost, and most frames belong to one function, so those need no hashing. */
static uint32_t find_row(struct costs *costs, struct cost_site site, uint32_t callee)
{
	uint32_t *self_row = &costs->frames[site.frame].self_row;

	if (callee == NO_ID && !*self_row)
		*self_row = add_row(costs, site, callee) + 1;
	if (callee == NO_ID && costs->rows.v[*self_row - 1].site.function == site.function)
		return *self_row - 1;

	uint32_t key =
		pairs_add(&costs->row_keys, (uint64_t)site.function << 32 | site.frame, callee);

	if (key == costs->keyed_rows.n)
		vec_add(&costs->keyed_rows, add_row(costs, site, callee));
	return costs->keyed_rows.v[key];
}

/* The row of @site and @callee, with @weight added to it unless that is null. */
static struct cost_row *charge(struct costs *costs, struct cost_site site, uint32_t callee,
			       const struct weight *weight)
{
	size_t row = find_row(costs, site, callee);

	if (weight && weight->column != NO_ID) {
		uint64_t *values =
			&costs->values.v[row * costs->width + 2 * (size_t)weight->column];

		values[0] += weight->count;
		values[1] += weight->amount;
	}
	return &costs->rows.v[row];
}

/* Readers add up the calls into a function, so in a recursion only the outermost has the cost. */
static void add_stack(struct costs *costs, size_t index)
{
	const struct weight *weight = &costs->weights.entries[index];
	const struct cost_site *sites = costs->sites.v;

	charge(costs, sites[0], NO_ID, weight);
	for (size_t i = costs->sites.n - 1; i; i--) {
		uint32_t callee = sites[i - 1].function;

		costs->functions.v[sites[i].function].last_stack = index + 1;

		bool recurs = costs->functions.v[callee].last_stack == index + 1;

		charge(costs, sites[i], callee, recurs ? nullptr : weight)->samples +=
			costs->tally->entries.v[index].samples;
	}
}

/*
 * Readers take the calls into a function, if it has any, for all of its inclusive cost. So a stack
 * whose root is called in other stacks gets a caller too.
 */
static void add_calls_to_roots(struct costs *costs)
{
	uint32_t frame = (uint32_t)costs->tally->frames.n;
	struct cost_site caller = { costs->frames[frame].function, frame };

	for (size_t i = 0; i < costs->tally->entries.n; i++) {
		const struct tally_entry *entry = &costs->tally->entries.v[i];

		if (!entry->count || tally_kind(costs->tally, entry) != RECORD_SAMPLE)
			continue;
		find_sites(costs, entry);

		uint32_t root = costs->sites.n ? vec_last(&costs->sites)->function : NO_ID;

		if (root != NO_ID && costs->functions.v[root].called)
			charge(costs, caller, root, &costs->weights.entries[i])->samples +=
				entry->samples;
	}
}

static void add_entries(struct costs *costs)
{
	bool has_stacks = false;

	for (size_t i = 0; i < costs->tally->entries.n; i++) {
		const struct tally_entry *entry = &costs->tally->entries.v[i];
		enum record_kind kind = tally_kind(costs->tally, entry);
		const struct weight *weight = &costs->weights.entries[i];

		if (!entry->count)
			continue;
		find_sites(costs, entry);
		has_stacks |= kind == RECORD_SAMPLE && costs->sites.n > 1;
		if (kind == RECORD_SAMPLE && costs->sites.n)
			add_stack(costs, i);
		else if (kind == RECORD_ARC && costs->sites.n > 1)
			charge(costs, costs->sites.v[1], costs->sites.v[0].function, weight)
				->calls += weight->column == NO_ID ? entry->count : 0;
	}
	if (has_stacks)
		add_calls_to_roots(costs);
}

int costs_init(struct costs *costs, const struct tally *sorted, struct error *err)
{
	*costs = (struct costs){ .tally = sorted,
				 .frames = mem_zero(sorted->frames.n + 1, sizeof(*costs->frames)) };
	if (weights_init(&costs->weights, sorted, true, err) < 0)
		return -1;
	costs->width = 2 * costs->weights.columns.n;
	vec_reserve(&costs->rows, sorted->frames.n);
	name_frames(costs);
	add_entries(costs);
	return 0;
}

void costs_free(struct costs *costs)
{
	strings_free(&costs->objects);
	strings_free(&costs->files);
	strings_free(&costs->names);
	vec_free(&costs->functions);
	free(costs->frames);
	vec_free(&costs->rows);
	weights_free(&costs->weights);
	vec_free(&costs->values);
	pairs_free(&costs->function_keys);
	pairs_free(&costs->row_keys);
	vec_free(&costs->keyed_rows);
	vec_free(&costs->sites);
	vec_free(&costs->source_dirs);
}
