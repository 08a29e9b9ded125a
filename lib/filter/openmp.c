/*
 * --fold-clones. fold.c renames the functions, and this file finds the callers of OpenMP regions.
 *
 * The thread that starts a region has its routine's callers on its stack. A worker thread has only
 * the runtime above the region. So the workers' samples are held, and then get the callers that the
 * starting thread had in the same region, in proportion to its samples there.
 */
#include "filter/arcs.h"
#include "filter/fold.h"

/* The position of the outermost region among the editable frames of @rec, or SIZE_MAX. */
static size_t find_region(struct filter_step *step, const struct record *rec)
{
	for (size_t i = editable_depth(rec); i--;) {
		if (folded_name_of(step, &rec->frames[i]).is_region)
			return i;
	}
	return SIZE_MAX;
}

static bool is_starting_thread(struct filter_step *step, const struct record *rec, size_t region)
{
	struct str routine = folded_name_of(step, &rec->frames[region]).name;

	for (size_t i = region + 1; i < editable_depth(rec); i++) {
		struct str name = folded_name_of(step, &rec->frames[i]).name;

		if (str_eq(name, routine) || str_starts(name, STR("GOMP_parallel")) ||
		    str_eq(name, STR("__kmpc_fork_call")))
			return true;
	}
	return false;
}

/* A record of @rec's unit that has only the name of its frame @region. */
static struct record region_key(struct filter_step *step, const struct record *rec, size_t region)
{
	struct frame name = { .module = rec->frames[region].module,
			      .function = rec->frames[region].function };

	step->editor.frames.n = 0;
	editor_add(&step->editor, &name, 1);
	return (struct record){ .count = record_samples(rec),
				.unit = { .name = rec->unit.name, .mul = 1, .div = 1 },
				.frames = step->editor.frames.v,
				.depth = 1 };
}

int openmp_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	size_t region = is_stack_sample(rec) ? find_region(step, rec) : SIZE_MAX;

	if (region == SIZE_MAX)
		return fold_take(step, rec, err);
	if (!is_starting_thread(step, rec, region))
		return step_hold(step, rec, err);

	/* step->region_callers gets the region's name, followed by its callers. */
	struct record callers = region_key(step, rec, region);

	editor_add(&step->editor, &rec->frames[region + 1], record_code_depth(rec) - region - 1);
	callers.frames = step->editor.frames.v;
	callers.depth = step->editor.frames.n;
	if (callers.count && sink_record(&step->region_callers.sink, &callers, err) < 0)
		return -1;
	return pass_folded(step, rec, err);
}

/* The entries of step->region_callers, by region. */
struct region_index {
	struct tally regions; /* an entry's count is that of all the region's callers */
	VEC(struct keyed) callers;
	struct stack_editor editor;
};

/* The entry in index->regions of the first frame of @rec. */
static struct tally_entry *region_entry(struct region_index *index, struct record rec)
{
	rec.depth = 1;
	return tally_entry(&index->regions, &rec);
}

static void index_callers(struct region_index *index, struct tally *callers)
{
	tally_sort(callers);
	for (size_t i = 0; i < callers->entries.n; i++) {
		struct tally_entry *region = region_entry(index, tally_record(callers, i));

		region->count += callers->entries.v[i].count;
		vec_add(&index->callers,
			(struct keyed){ (uint64_t)(region - index->regions.entries.v), i });
	}
	sort_keyed(index->callers.v, index->callers.n);
}

static int pass_worker_sample(struct filter_step *step, struct region_index *index,
			      const struct record *rec, struct error *err)
{
	size_t region = find_region(step, rec), code = record_code_depth(rec);
	const struct tally_entry *entry = region_entry(index, region_key(step, rec, region));
	uint64_t id = (uint64_t)(entry - index->regions.entries.v);
	count_t so_far = 0, given = 0;

	if (!entry->count)
		return pass_folded(step, rec, err);
	for (size_t i = vec_count_up_to(&index->callers, id); so_far < entry->count;) {
		struct record callers =
			tally_record(&step->region_callers, index->callers.v[--i].item);

		so_far += callers.count;

		struct record part =
			record_part(rec, part_of(rec->count, so_far, entry->count) - given, &given);

		index->editor.frames.n = 0;
		editor_add(&index->editor, rec->frames, region + 1);
		editor_add(&index->editor, callers.frames + 1, callers.depth - 1);
		editor_add(&index->editor, rec->frames + code, rec->depth - code);
		part.frames = index->editor.frames.v;
		part.depth = index->editor.frames.n;
		if (part.count && pass_folded(step, &part, err) < 0)
			return -1;
	}
	return 0;
}

int openmp_finish(struct filter_step *step, struct error *err)
{
	struct region_index index = {};
	int rc = 0;

	tally_init(&index.regions);
	index_callers(&index, &step->region_callers);
	for (size_t i = 0; !rc && i < step->held.entries.n; i++) {
		struct record rec = tally_record(&step->held, i);

		rc = pass_worker_sample(step, &index, &rec, err);
	}
	tally_free(&index.regions);
	vec_free(&index.callers);
	editor_free(&index.editor);
	return rc;
}
