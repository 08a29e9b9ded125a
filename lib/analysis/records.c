#include "analysis/records.h"

#include "analysis/credit.h"
#include "analysis/edges.h"
#include "base/limits.h"
#include "stream/clocks.h"

enum {
	KEYS_LISTED = 16, /* in a message */
};

/* Two addresses with no symbol are not known to be one function. */
static bool is_recursion(const struct frame *caller, const struct frame *callee)
{
	return frames_share_function(callee, caller) && !str_eq(callee->function, UNKNOWN_FUNCTION);
}

/* The label of @rec that has @key, or null. Version 1's has no key, and stands for the file. */
static const struct frame *find_label(struct profile *profile, const struct record *rec,
				      struct str key)
{
	const struct frame *label = record_label(rec, key);

	if (!label && str_eq(key, FILE_LABEL))
		label = record_label(rec, STR(""));
	for (size_t i = record_code_depth(rec);
	     !label && i < rec->depth && profile->other_keys.keys.n < KEYS_LISTED; i++)
		strings_add(&profile->other_keys, rec->frames[i].module);
	return label;
}

/* The number of the label or function that @rec has in the breakdown, or NO_ID. */
static uint32_t part_number(struct profile *profile, const struct record *rec)
{
	const struct frame *part = nullptr;

	if (profile->options.breakdown == BREAKDOWN_BY_FUNCTION)
		part = rec->kind == RECORD_SAMPLE ? rec->frames : nullptr;
	else if (profile->options.breakdown)
		part = find_label(profile, rec, profile->options.breakdown_key);
	if (!part)
		return NO_ID;
	if (!profile->parts.keys.n ||
	    !str_eq(profile->parts.keys.v[profile->last_part], part->function))
		profile->last_part = strings_add(&profile->parts, part->function);
	return profile->last_part;
}

static int add_arc(struct profile *profile, const struct record *arc, struct error *err)
{
	const struct frame *from = record_real_frame(arc, 1);
	/* A rank that made calls and was never sampled is a rank too. */
	uint32_t part = part_number(profile, arc);

	if (call_is_dropped(profile, from, arc->frames))
		return 0;
	profile->has_arcs = true;
	profile->has_calls |= arc->count > 0;
	if (profile->options.arcs == USE_LABELS)
		return 0;

	uint32_t callee = profile_node(profile, arc->frames);
	struct node *node = &profile->nodes.v[callee];

	if (count_add(is_recursion(from, arc->frames) ? &node->recursive_calls : &node->calls,
		      arc->count, err) < 0)
		return -1;
	if (profile->options.arcs == USE_CALLS)
		return 0;

	uint32_t caller = profile->last_caller = node_or_guess(profile, from, profile->last_caller);
	uint32_t edge = profile_edge(profile, caller, callee);

	profile->is_arc.v[edge] = true;
	profile->edges.v[edge].calls += arc->count;
	profile->nodes.v[caller].made_calls |= arc->count > 0;
	if (profile->options.breakdown == BREAKDOWN_TOTALS_BY_LABEL && part != NO_ID &&
	    arc->count) {
		uint32_t id = pairs_add(&profile->part_arcs, edge, part);

		vec_extend(&profile->part_calls, (size_t)id + 1);
		profile->part_calls.v[id] += arc->count;
	}
	return 0;
}

/* prof-calls tags a function whose calls cannot be counted: it was inlined, or calls no mcount. */
static bool is_uncounted(const struct record *block)
{
	return record_label(block, STR("inlined")) || record_label(block, STR("uncounted"));
}

static int add_block(struct profile *profile, const struct record *rec, struct error *err)
{
	uint32_t node = profile_node(profile, &rec->frames[0]);
	uint32_t id = pairs_add(&profile->block_keys, node, rec->frames[0].address);

	vec_extend(&profile->block_runs, (size_t)id + 1);
	if (count_add(&profile->block_runs.v[id], rec->count, err) < 0)
		return -1;
	profile->has_blocks |= rec->count > 0;
	profile->nodes.v[node].is_uncounted |= is_uncounted(rec);
	vec_extend(&profile->node_runs, (size_t)node + 1);
	profile->node_runs.v[node] = MAX(profile->node_runs.v[node], profile->block_runs.v[id]);
	return 0;
}

/* The measure for samples in @unit, which is made if it is new. Null if there are too many. */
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
		return nullptr;
	}
	vec_add(&profile->measures, (struct measure){ .unit = *unit, .one_rate = true });
	vec_last(&profile->measures)->unit.name = arena_copy(&profile->arena, unit->name);
	return vec_last(&profile->measures);
}

static uint32_t label_node(struct profile *profile, const struct record *rec)
{
	const struct frame *label = find_label(profile, rec, profile->options.by_key);

	profile->has_by_label |= label != nullptr;
	return profile_label_node(profile, label, rec->frames);
}

static int add_sample(struct profile *profile, const struct record *rec, bool is_selected,
		      struct error *err)
{
	struct sample sample = { .record = rec, .measure = measure_of(profile, &rec->unit, err) };

	if (!sample.measure || measure_add(sample.measure, rec, &sample.amount, err) < 0)
		return -1;
	if (!is_selected)
		return 0;
	profile->has_ticks |= rec->frames->address_kind == ADDRESS_NONE &&
			      rec->frames->module.len &&
			      str_eq(rec->frames->function, rec->frames->module);
	sample.part = part_number(profile, rec);
	if (profile->options.by == BY_LABEL)
		credit_node(profile, &sample, label_node(profile, rec));
	else
		credit_stack(profile, &sample);
	return 0;
}

static int add_one(struct profile *profile, const struct record *rec, struct error *err)
{
	struct selection *selection = profile->options.selection;
	bool is_selected =
		!selection_has_labels(selection) || selection_admits_labels(selection, rec);

	profile->has_records = true;
	profile->has_selected_records |= is_selected;
	profile->has_functions |= rec->frames->function.len > 0;
	profile->has_lines |= rec->frames->line > 0;
	if (rec->kind == RECORD_SAMPLE)
		return add_sample(profile, rec, is_selected, err);
	profile->has_static |= !rec->count;
	if (!is_selected)
		return 0;
	if (profile->options.by != BY_LABEL)
		return rec->kind == RECORD_ARC ? add_arc(profile, rec, err)
					       : add_block(profile, rec, err);
	if (rec->kind == RECORD_ARC && rec->count)
		label_node(profile, rec);
	return 0;
}

/* Whether @next is another bin of the function of @bin, so that the two can be added first. */
ALWAYS_INLINE bool is_next_bin(const struct record *bin, const struct record *next)
{
	return next->kind == RECORD_SAMPLE && next->depth == 1 && !next->unit.varying &&
	       next->unit.mul == bin->unit.mul && next->unit.div == bin->unit.div &&
	       next->frames->size <= bin->frames->size &&
	       frames_share_function(next->frames, bin->frames) &&
	       str_eq(next->unit.name, bin->unit.name);
}

/* Add the first of the @n @records, and any bins that go with it. Sets *@taken to their number. */
static int add_first(struct profile *profile, const struct record *records, size_t n, size_t *taken,
		     struct error *err)
{
	*taken = 1;
	if (records->kind != RECORD_SAMPLE || records->depth > 1 || records->unit.varying ||
	    !needs_only_functions(profile) || !unit_is_exact(&records->unit))
		return add_one(profile, records, err);

	struct record sum = *records;

	for (; *taken < n && is_next_bin(records, &records[*taken]); ++*taken) {
		profile->has_lines |= records[*taken].frames->line > 0;
		if (count_add(&sum.count, records[*taken].count, err) < 0)
			return -1;
	}
	return add_one(profile, &sum, err);
}

int profile_add_records(struct profile *profile, const struct record *records, size_t n,
			struct error *err)
{
	profile->stack_record = nullptr;
	profile_prefetch_nodes(profile, records, n);
	for (size_t taken; n; records += taken, n -= taken) {
		if (add_first(profile, records, n, &taken, err) < 0)
			return -1;
	}
	return 0;
}
