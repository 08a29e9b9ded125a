#include "filter/fold.h"

#include "name/fold.h"

static struct folded_name fold_name(struct filter_step *step, struct str name)
{
	struct output scratch = {}, other = {};
	struct folded_name folded = {};

	if (step->kind == FILTER_FOLD_CLONES) {
		/* name_identity() removes every clone suffix but that of an OpenMP region. */
		struct str identity = name_identity(name, &other);

		folded.is_region = !str_eq(name_fold_clones(identity, &scratch), identity);
		folded.name = name_fold_clones(name, &scratch);
		folded.is_clone = !str_eq(folded.name, name);
	} else {
		folded.name = name_fold_templates(name, &scratch);
	}
	folded.name = arena_copy(&step->names.arena, folded.name);
	output_free(&scratch);
	output_free(&other);
	return folded;
}

struct folded_name folded_name_of(struct filter_step *step, const struct frame *frame)
{
	if (!frame->function.len)
		return (struct folded_name){};

	uint32_t id = strings_add(&step->names, frame->function);

	if (id == step->folded.n)
		vec_add(&step->folded, fold_name(step, frame->function));
	return step->folded.v[id];
}

/* Whether @caller only hands over to a clone of itself, as f() does to f.part.0(). */
static bool enters_own_clone(struct filter_step *step, const struct frame *caller,
			     const struct frame *callee)
{
	struct folded_name inner = folded_name_of(step, callee);

	return inner.is_clone && !str_eq(caller->function, callee->function) &&
	       str_eq(caller->module, callee->module) &&
	       str_eq(folded_name_of(step, caller).name, inner.name);
}

int pass_folded(struct filter_step *step, const struct record *rec, struct error *err)
{
	bool *keep = editor_flags(&step->editor, rec);

	for (size_t i = 0, depth = editable_depth(rec); i < depth; i++)
		keep[i] = !i || rec->kind != RECORD_SAMPLE ||
			  !enters_own_clone(step, &rec->frames[i], &rec->frames[i - 1]);

	struct record folded = editor_apply(&step->editor, rec);

	for (size_t i = 0, depth = editable_depth(&folded); i < depth; i++)
		step->editor.frames.v[i].function = folded_name_of(step, &folded.frames[i]).name;
	return step_pass(step, &folded, err);
}

int fold_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	/* Entering a part or a region of a function is no call of that function. */
	if (rec->kind == RECORD_ARC &&
	    (folded_name_of(step, rec->frames).is_region ||
	     enters_own_clone(step, record_real_frame(rec, 1), rec->frames)))
		return 0;
	return pass_folded(step, rec, err);
}
