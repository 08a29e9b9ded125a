#include "merge/module_aliases.h"

#include "stream/record.h"

struct renamer {
	struct sink sink;
	struct tally renamed;
	struct strings ids, paths;
	VEC(struct str) first_path; /* by build id */
	VEC(uint32_t) id_of;	    /* by path */
	VEC(struct frame) frames;
};

static void add_alias(struct renamer *renamer, const struct module_facts *facts)
{
	uint32_t id = strings_add(&renamer->ids, facts->build_id);

	if (id == renamer->first_path.n)
		vec_add(&renamer->first_path, facts->path);
	else if (str_cmp(facts->path, renamer->first_path.v[id]) < 0)
		renamer->first_path.v[id] = facts->path;
	if (strings_add(&renamer->paths, facts->path) == renamer->id_of.n)
		vec_add(&renamer->id_of, id);
}

static struct str chosen_path(const struct renamer *renamer, struct str path)
{
	uint32_t known = strings_find(&renamer->paths, path);

	return known == NO_ID ? path : renamer->first_path.v[renamer->id_of.v[known]];
}

static int rename_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct renamer *renamer = container_of(sink, struct renamer, sink);
	struct record renamed = *rec;

	renamer->frames.n = 0;
	for (size_t i = 0; i < rec->depth; i++) {
		vec_add(&renamer->frames, rec->frames[i]);
		if (rec->frames[i].role != FRAME_LABEL)
			renamer->frames.v[i].module = chosen_path(renamer, rec->frames[i].module);
	}
	renamed.frames = renamer->frames.v;
	return sink_record(&renamer->renamed.sink, &renamed, err);
}

static int rename_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct renamer *renamer = container_of(sink, struct renamer, sink);
	struct fact renamed = *fact;

	if (fact->kind == FACT_MODULE)
		renamed.module.path = chosen_path(renamer, fact->module.path);
	if (fact->kind == FACT_HISTOGRAM)
		renamed.histogram.module = chosen_path(renamer, fact->histogram.module);
	return sink_fact(&renamer->renamed.sink, &renamed, err);
}

int merge_module_aliases(struct tally *tally, struct error *err)
{
	struct renamer renamer = { .sink = { .record = rename_record, .fact = rename_fact } };
	int rc = 0;

	/* An unnamed main program is left alone: its addresses may still include a load address. */
	vec_each(fact, &tally->facts.list) {
		if (fact->kind == FACT_MODULE && fact->module.build_id.len && fact->module.path.len)
			add_alias(&renamer, &fact->module);
	}
	if (renamer.paths.keys.n > renamer.ids.keys.n) {
		tally_init(&renamer.renamed);
		rc = tally_emit(tally, &renamer.sink, err);
		tally_free(tally);
		*tally = renamer.renamed;
	}
	strings_free(&renamer.ids);
	strings_free(&renamer.paths);
	vec_free(&renamer.first_path);
	vec_free(&renamer.id_of);
	vec_free(&renamer.frames);
	return rc;
}
