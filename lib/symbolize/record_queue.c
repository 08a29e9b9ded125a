#include "symbolize/record_queue.h"

/* The queue's copy of @text. It is mostly the same as @before, which the queue already owns. */
static struct str keep(struct record_queue *queue, struct str text, struct str before)
{
	if (str_eq(text, before))
		return before;
	return text.len ? strings_keep(&queue->strings, text) : STR("");
}

void record_queue_add(struct record_queue *queue, const struct record *rec)
{
	struct str unit = queue->records.n ? vec_last(&queue->records)->unit.name : STR("");

	vec_reserve(&queue->records, QUEUE_FRAMES / 2);
	vec_reserve(&queue->frames, QUEUE_FRAMES);
	vec_add(&queue->records, *rec);
	vec_last(&queue->records)->shared = 0;
	vec_last(&queue->records)->unit.name = keep(queue, rec->unit.name, unit);
	for (size_t i = 0; i < rec->depth; i++) {
		struct str module = queue->frames.n ? vec_last(&queue->frames)->module : STR("");

		vec_add(&queue->frames, rec->frames[i]);

		struct frame *frame = vec_last(&queue->frames);

		frame->module = keep(queue, frame->module, module);
		frame->function = keep(queue, frame->function, STR(""));
		frame->file = keep(queue, frame->file, STR(""));
		frame->anchor = keep(queue, frame_anchor(frame), STR(""));
	}
}

void record_queue_seal(struct record_queue *queue)
{
	/* The work that follows can use this memory, which is cheaper than fresh pages. */
	vec_trim(&queue->records);
	vec_trim(&queue->frames);

	const struct frame *frames = queue->frames.v;

	vec_each(rec, &queue->records) {
		rec->frames = frames;
		frames += rec->depth;
	}
}

void record_queue_clear(struct record_queue *queue)
{
	queue->records.n = queue->frames.n = 0;
	strings_free(&queue->strings);
	queue->strings = (struct strings){};
}

void record_queue_free(struct record_queue *queue)
{
	vec_free(&queue->records);
	vec_free(&queue->frames);
	strings_free(&queue->strings);
}
