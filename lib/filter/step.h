/*
 * One step of a filter. To add a kind of step, write its functions, declare them here, and give it
 * a value in enum filter_kind, a row in filter.c and an option in prof-filter.
 */
#ifndef PROF_FILTER_STEP_H
#define PROF_FILTER_STEP_H
#include "filter/edit.h"
#include "filter/filter.h"
#include "sink/selector.h"
#include "stream/tally.h"

/* What a step that folds makes of one name. */
struct folded_name {
	struct str name;
	bool is_clone;
	bool is_region; /* an OpenMP region, which is a clone too */
};

struct filter_step {
	struct sink sink;
	enum filter_kind kind;
	struct selector selector;
	struct whole_names whole_names;
	struct stack_editor editor;
	struct tally held; /* records that wait for the end of the input */

	/* The current record of the incoming batch, and the last one that step_match() saw. */
	const struct record *current, *matched;
	size_t shared; /* outermost frames that `current` has in common with the last one passed */
	/* The outgoing batch. An edited record has null frames until step_flush() sets them. */
	VEC(struct record) batch;
	VEC(struct frame) edited_frames;

	/* Only for the steps that fold. */
	struct strings names;		/* numbers the function names met so far */
	VEC(struct folded_name) folded; /* what each of them folds to */
	struct tally region_callers;	/* the stacks above each OpenMP region */
};

/* Queue @rec for the next sink. Its strings must last until step_flush(). */
int step_pass(struct filter_step *step, const struct record *rec, struct error *err);
int step_flush(struct filter_step *step, struct error *err);

static inline int step_hold(struct filter_step *step, const struct record *rec, struct error *err)
{
	return sink_record(&step->held.sink, rec, err);
}

/* For each frame of @rec, whether it matches. Null if that cannot be told until the input ends. */
const bool *step_match(struct filter_step *step, const struct record *rec);

static inline bool is_stack_sample(const struct record *rec)
{
	return rec->kind == RECORD_SAMPLE && record_has_stack(rec);
}

/* Each kind takes records one by one, and may have work to do on the sorted step->held. */
typedef int step_take(struct filter_step *step, const struct record *rec, struct error *err);
typedef int step_finish(struct filter_step *step, struct error *err);

step_take select_take, hide_take, reverse_take, recursion_take, fold_take, openmp_take;
step_finish select_finish, hide_finish, reverse_finish, openmp_finish;

#endif
