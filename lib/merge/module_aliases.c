#include "merge/module_aliases.h"

#include "stream/record.h"

/* For each key, the first in bytewise order of the paths that were offered for it. */
struct first_paths {
	struct strings keys;
	VEC(struct str) paths;
};

struct alias_renamer {
	struct sink sink;
	struct tally renamed;
	struct first_paths by_id, by_path;
	VEC(struct frame) frames;
};

static void offer_path(struct first_paths *first, struct str key, struct str path)
{
	uint32_t id = strings_add(&first->keys, key);

	if (id == first->paths.n)
		vec_add(&first->paths, path);
	else if (str_cmp(path, first->paths.v[id]) < 0)
		first->paths.v[id] = path;
}

static struct str chosen_path(const struct alias_renamer *renamer, struct str path)
{
	uint32_t known = strings_find(&renamer->by_path.keys, path);

	return known == NO_ID ? path : renamer->by_path.paths.v[known];
}

/* An unnamed main program is left alone: its addresses may still include a load address. */
static bool may_have_alias(const struct fact *fact)
{
	return fact->kind == FACT_MODULE && fact->module.build_id.len && fact->module.path.len;
}

/* Returns whether any module gets another path. After --force, a path can have several ids. */
static bool choose_paths(struct alias_renamer *renamer, const struct facts *facts)
{
	struct first_paths *by_id = &renamer->by_id;
	bool any = false;

	vec_each(fact, &facts->list) {
		if (may_have_alias(fact))
			offer_path(by_id, fact->module.build_id, fact->module.path);
	}
	vec_each(fact, &facts->list) {
		if (!may_have_alias(fact))
			continue;

		struct str first =
			by_id->paths.v[strings_find(&by_id->keys, fact->module.build_id)];

		offer_path(&renamer->by_path, fact->module.path, first);
		any |= !str_eq(first, fact->module.path);
	}
	return any;
}

static int rename_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct alias_renamer *renamer = container_of(sink, struct alias_renamer, sink);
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
	struct alias_renamer *renamer = container_of(sink, struct alias_renamer, sink);
	struct fact renamed = *fact;

	if (fact->kind == FACT_MODULE)
		renamed.module.path = chosen_path(renamer, fact->module.path);
	if (fact->kind == FACT_HISTOGRAM)
		renamed.histogram.module = chosen_path(renamer, fact->histogram.module);
	return sink_fact(&renamer->renamed.sink, &renamed, err);
}

int merge_module_aliases(struct tally *tally, struct error *err)
{
	struct alias_renamer renamer = { .sink = { .record = rename_record, .fact = rename_fact } };
	int rc = 0;

	if (choose_paths(&renamer, &tally->facts)) {
		tally_init(&renamer.renamed);
		rc = tally_emit(tally, &renamer.sink, err);
		tally_free(tally);
		*tally = renamer.renamed;
	}
	strings_free(&renamer.by_id.keys);
	vec_free(&renamer.by_id.paths);
	strings_free(&renamer.by_path.keys);
	vec_free(&renamer.by_path.paths);
	vec_free(&renamer.frames);
	return rc;
}
