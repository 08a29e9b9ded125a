#include "analysis/profile.h"

#include "analysis/records.h"
#include "stream/clocks.h"

static int add_records(struct sink *sink, const struct record *records, size_t n, struct error *err)
{
	return profile_add_records(container_of(sink, struct profile, adder), records, n, err);
}

static int add_fact(struct sink *sink, const struct fact *fact, struct error *)
{
	struct profile *profile = container_of(sink, struct profile, adder);
	const struct profile_options *options = &profile->options;

	if (options->keep_whole_names || options->strip_clones || options->full_names ||
	    options->selection || options->dropped)
		whole_names_add(&profile->whole_names, fact);
	if (fact->kind == FACT_MODULE && options->join_builds)
		module_ids_add_facts(&profile->module_ids, &fact->module);
	if (fact->kind == FACT_DEFAULT_UNIT)
		strings_add(&profile->default_units, fact->default_unit);
	if (fact->kind != FACT_HISTOGRAM)
		return 0;
	profile->has_histogram = true;
	profile->is_from_libc |= fact->histogram.whole_text;
	if (str_eq(fact->histogram.unit.name, STR("seconds")))
		profile->clock_rate = MAX(profile->clock_rate, fact->histogram.unit.div);
	return 0;
}

static int pass_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	return sink_records(sink->next, records, n, err);
}

void profile_init(struct profile *profile, const struct profile_options *options)
{
	*profile = (struct profile){
		.sink = { .records = pass_records },
		.adder = { .records = add_records, .fact = add_fact },
		.options = *options,
		.last_caller = NO_ID,
	};
	profile->sink.next =
		unit_filter_init(&profile->units, options->unit, ALL_UNITS, &profile->adder);
	strings_add(&profile->files, STR(""));
}

static int by_unit(const void *a, const void *b)
{
	return str_cmp(((const struct measure *)a)->unit.name,
		       ((const struct measure *)b)->unit.name);
}

static int no_such_label(const struct profile *profile, struct str key, struct error *err)
{
	struct output list = {};

	vec_each(other, &profile->other_keys.keys)
		output_printf(&list, " %.*s", STR_BRIEF(other->len ? *other : FILE_LABEL));
	if (list.buffer.n)
		error_set(err, "no record has the label '%.*s'%s; the input has:%.*s",
			  STR_BRIEF(key),
			  str_eq(key, FILE_LABEL)
				  ? ", which --label file adds as files are decoded or merged"
			  : str_eq(key, STR("time"))
				  ? ", which --label time adds in prof-record or prof-decode"
				  : "",
			  STR_FMT(output_bytes(&list)));
	else
		error_set(
			err,
			"the records have no labels; prof-decode --label file marks each rank, and "
			"the other keys are process, thread, comm and time");
	output_free(&list);
	return -1;
}

static int check_labels(const struct profile *profile, struct error *err)
{
	const struct profile_options *options = &profile->options;

	if (!profile->has_selected_records)
		return 0;
	if (options->by == BY_LABEL && !profile->has_by_label)
		return no_such_label(profile, options->by_key, err);
	if (options->breakdown >= BREAKDOWN_BY_LABEL && !profile->parts.keys.n)
		return no_such_label(profile, options->breakdown_key, err);
	return 0;
}

static void use_whole_names(struct profile *profile)
{
	vec_each(node, &profile->nodes)
		node->name = whole_names_find(&profile->whole_names, node->name);
	vec_each(name, &profile->parts.keys)
		*name = whole_names_find(&profile->whole_names, *name);
	vec_each(place, &profile->places)
		place->function = whole_names_find(&profile->whole_names, place->function);
}

int profile_finish(struct profile *profile, struct error *err)
{
	const struct profile_options *options = &profile->options;

	if (unit_filter_finish(&profile->units, err) < 0 || check_labels(profile, err) < 0)
		return -1;
	module_ids_settle_names(&profile->module_ids, &profile->modules);
	vec_sort(&profile->measures, by_unit);
	if (!profile->measures.n)
		vec_add(&profile->measures, (struct measure){ .unit = UNIT("seconds") });
	if (selection_has_frames(options->selection) && !has_hidden_twins(options->by))
		profile_select(profile, options->selection);
	if (options->full_names)
		use_whole_names(profile);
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
	strings_free(&profile->modules);
	module_ids_free(&profile->module_ids);
	strings_free(&profile->files);
	strings_free(&profile->parts);
	pairs_free(&profile->part_arcs);
	vec_free(&profile->part_calls);
	pairs_free(&profile->node_files);
	whole_names_free(&profile->whole_names);
	strings_free(&profile->default_units);
	unit_filter_free(&profile->units);
	pairs_free(&profile->block_keys);
	vec_free(&profile->block_runs);
	vec_free(&profile->node_runs);
	strings_free(&profile->original_names);
	vec_free(&profile->changed_names);
	strings_free(&profile->other_keys);
	vec_free(&profile->stack);
	vec_free(&profile->node_credited);
	vec_free(&profile->edge_credited);
	output_free(&profile->name);
	output_free(&profile->scratch);
	arena_free(&profile->arena);
}
