#include "filter/edit.h"

void frame_drop_address(struct frame *frame)
{
	if (!frame->function.len)
		return;
	frame->address_kind = ADDRESS_NONE;
	frame->address = frame->size = 0;
}

void frame_move_to_call(struct frame *frame)
{
	/* glibc rounds a call site to 16 bytes. As a first frame that would be taken for a bin. */
	if (frame->size > 1)
		frame_drop_address(frame);
	else if (frame->address)
		frame->address--;
}

bool *editor_flags(struct stack_editor *editor, const struct record *rec)
{
	vec_reserve(&editor->keep, rec->depth);
	return editor->keep.v;
}

void editor_add(struct stack_editor *editor, const struct frame *frames, size_t n)
{
	vec_reserve(&editor->frames, editor->frames.n + n);
	for (size_t i = 0; i < n; i++)
		editor->frames.v[editor->frames.n++] = frames[i];
}

struct record editor_record(struct stack_editor *editor, const struct record *rec)
{
	size_t depth = editable_depth(rec);
	struct record edited = *rec;

	editor_add(editor, rec->frames + depth, rec->depth - depth);
	edited.frames = editor->frames.v;
	edited.depth = editor->frames.n;
	return edited;
}

/* Add what is kept of frames @start to @last: a real frame, and the inline ones before it. */
static void add_group(struct stack_editor *editor, const struct record *rec, size_t start,
		      size_t last)
{
	const bool *keep = editor->keep.v;
	size_t first = editor->frames.n;

	for (size_t i = start; i <= last; i++) {
		if (keep[i])
			vec_add(&editor->frames, rec->frames[i]);
	}
	if (editor->frames.n == first)
		return;
	/* Without its real frame, the address would name the function that was taken out. */
	if (!keep[last])
		vec_last(&editor->frames)->role = FRAME_RECORDED;
	for (size_t i = first; i < editor->frames.n; i++) {
		if (!keep[last])
			frame_drop_address(&editor->frames.v[i]);
		else if (!first && start)
			frame_move_to_call(&editor->frames.v[i]);
	}
}

struct record editor_apply(struct stack_editor *editor, const struct record *rec)
{
	size_t depth = editable_depth(rec);

	editor->frames.n = 0;
	for (size_t start = 0, i = 0; i < depth; i++) {
		if (rec->frames[i].role != FRAME_INLINE || i + 1 == depth) {
			add_group(editor, rec, start, i);
			start = i + 1;
		}
	}
	if (!editor->frames.n)
		vec_add(&editor->frames, (struct frame){ .function = HIDDEN_FUNCTION });
	return editor_record(editor, rec);
}

void editor_free(struct stack_editor *editor)
{
	vec_free(&editor->frames);
	vec_free(&editor->keep);
}
