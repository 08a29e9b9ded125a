/*
 * Taking frames out of a record so that the rest still tell the truth.
 *
 * The first frame has the address of the sampled instruction, and a caller has a return address,
 * which is just past its call. Inline frames share the address of the recorded frame that follows
 * them. Symbolizing a stream again goes by those addresses, so an edit must keep these rules.
 */
#ifndef PROF_FILTER_EDIT_H
#define PROF_FILTER_EDIT_H
#include "base/mem.h"
#include "stream/record.h"

/* The function of a sample that has no frame left, and the caller of such an arc. */
#define HIDDEN_FUNCTION STR("[hidden]")

/* How many frames a filter may change: all but the labels and a [truncated] root. */
static inline size_t editable_depth(const struct record *rec)
{
	size_t depth = record_code_depth(rec);

	return depth - (depth > 1 && str_eq(rec->frames[depth - 1].function, TRUNCATED_FUNCTION));
}

/* Keep only the names and the line of @frame. One that has no name keeps its address. */
void frame_drop_address(struct frame *frame);
/* Move a caller's frame from its return address into its call, for use as a first frame. */
void frame_move_to_call(struct frame *frame);

/* Scratch space, empty when zeroed. Each record that it returns lasts until its next use. */
struct stack_editor {
	VEC(struct frame) frames;
	VEC(bool) keep;
};

/* Room for a flag for each frame of @rec. */
bool *editor_flags(struct stack_editor *editor, const struct record *rec);
/* @rec with only those of its editable frames whose flags are set. */
struct record editor_apply(struct stack_editor *editor, const struct record *rec);

/* To build a record by hand: empty editor->frames, add to them, and call editor_record(). */
void editor_add(struct stack_editor *editor, const struct frame *frames, size_t n);
/* @rec with editor->frames in the place of its editable ones. */
struct record editor_record(struct stack_editor *editor, const struct record *rec);

void editor_free(struct stack_editor *editor);

#endif
