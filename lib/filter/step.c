#include "filter/step.h"

int step_pass(struct filter_step *step, const struct record *rec, struct error *err)
{
	vec_add(&step->batch, *rec);
	vec_last(&step->batch)->shared = rec == step->current ? step->shared : 0;
	step->shared = rec == step->current ? rec->depth : 0;
	/* The frames of an incoming record outlast the batch. Any others are scratch space. */
	if (rec != step->current) {
		vec_reserve(&step->edited_frames, step->edited_frames.n + rec->depth);
		memcpy(step->edited_frames.v + step->edited_frames.n, rec->frames,
		       rec->depth * sizeof(*rec->frames));
		step->edited_frames.n += rec->depth;
		vec_last(&step->batch)->frames = nullptr;
	}
	return step->batch.n == RECORD_BATCH ? step_flush(step, err) : 0;
}

int step_flush(struct filter_step *step, struct error *err)
{
	const struct frame *edited = step->edited_frames.v;
	size_t n = step->batch.n;

	vec_each(rec, &step->batch) {
		if (!rec->frames) {
			rec->frames = edited;
			edited += rec->depth;
		}
	}
	step->batch.n = step->edited_frames.n = 0;
	return n ? sink_records(step->sink.next, step->batch.v, n, err) : 0;
}

const bool *step_match(struct filter_step *step, const struct record *rec)
{
	const bool *matches =
		selector_match_record(&step->selector, rec, step->matched, &step->whole_names);

	step->matched = matches ? step->current : nullptr;
	return matches;
}
