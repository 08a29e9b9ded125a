/* --reverse. Arcs cannot be turned over, so they give way to the stacks that they imply. */
#include "analysis/stacks.h"
#include "filter/step.h"

static int reverse_sample(struct filter_step *step, const struct record *rec, struct error *err)
{
	size_t depth = editable_depth(rec);
	bool is_stack = record_has_stack(rec);

	if (depth == 1)
		return step_pass(step, rec, err);
	step->editor.frames.n = 0;
	for (size_t i = depth; i--;) {
		struct frame frame = rec->frames[i];
		bool is_inlined = frame.role == FRAME_INLINE ||
				  (i && rec->frames[i - 1].role == FRAME_INLINE);

		/* The addresses keep their lines, as first frame or as return address. */
		if (is_inlined || frame.size > 1)
			frame_drop_address(&frame);
		else if (i + 1 == depth)
			frame_move_to_call(&frame);
		else if (!i && frame.address_kind != ADDRESS_NONE)
			frame.address++;
		/* Inline frames alone are no stack, and must not become one. */
		frame.role = is_stack || !i ? FRAME_RECORDED : FRAME_INLINE;
		editor_add(&step->editor, &frame, 1);
	}

	struct record reversed = editor_record(&step->editor, rec);

	return step_pass(step, &reversed, err);
}

int reverse_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	if (rec->kind == RECORD_BLOCK)
		return step_pass(step, rec, err);
	return is_stack_sample(rec) ? reverse_sample(step, rec, err) : step_hold(step, rec, err);
}

/* A sink for the held records, once they have what stacks they can get. */
struct reverser {
	struct sink sink;
	struct filter_step *step;
};

static int take_held(struct sink *sink, const struct record *rec, struct error *err)
{
	struct filter_step *step = container_of(sink, struct reverser, sink)->step;

	return rec->kind == RECORD_SAMPLE ? reverse_sample(step, rec, err) : 0;
}

int reverse_finish(struct filter_step *step, struct error *err)
{
	struct reverser reverser = { .sink.record = take_held, .step = step };

	if (!stacks_need_estimate(&step->held))
		return tally_emit(&step->held, &reverser.sink, err);
	error_warn(err, "--reverse: no stacks were recorded, so they are estimated from the calls");
	return stacks_estimate(&step->held, &reverser.sink, err);
}
