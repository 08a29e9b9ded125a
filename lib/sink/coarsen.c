#include "sink/coarsen.h"

struct frame frame_coarsened(const struct frame *frame, enum grouping by)
{
	struct frame group = { .module = frame->module, .role = frame->role };
	bool by_line = by == BY_LINE && frame->file.len && frame->line;

	if (by == BY_ADDRESS || by == BY_LABEL || frame->role == FRAME_LABEL ||
	    str_eq(frame->function, TRUNCATED_FUNCTION))
		return *frame;
	if (by == BY_FILE || by_line)
		group.file = frame->file;
	if (by_line)
		group.line = frame->line;
	if (by == BY_FILE || by == BY_MODULE)
		return group;
	group.function = frame->function;
	if (!group.function.len && !by_line) {
		group.address = frame->address;
		group.address_kind = frame->address_kind;
		group.anchor = frame_anchor(frame);
		group.size = frame->size;
	}
	return group;
}

static void drop_build_detail(struct frame *frame)
{
	frame->module = str_basename(frame->module);
	frame->address_kind = ADDRESS_NONE;
	frame->address = frame->size = 0;
}

/* @rec as it is passed on, with its frames at @to if they change. */
static struct record coarsened(const struct coarsener *coarsener, const struct record *rec,
			       struct frame *to, size_t shared)
{
	struct record result = *rec;

	result.shared = shared;
	if (rec->kind != RECORD_SAMPLE && !coarsener->across_builds)
		return result;
	result.frames = to;
	for (size_t i = 0; i < rec->depth - shared; i++) {
		to[i] = frame_coarsened(&rec->frames[i], coarsener->by);
		if (coarsener->across_builds && rec->frames[i].role != FRAME_LABEL)
			drop_build_detail(&to[i]);
	}
	memcpy(to + rec->depth - shared, to - shared, shared * sizeof(*to));
	return result;
}

struct record coarsener_apply(struct coarsener *coarsener, const struct record *rec)
{
	vec_reserve(&coarsener->frames, rec->depth);
	return coarsened(coarsener, rec, coarsener->frames.v, 0);
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct coarsener *coarsener = container_of(sink, struct coarsener, sink);
	struct record batch[RECORD_BATCH];
	size_t frames = 0;

	for (size_t i = 0; i < n; i++)
		frames += records[i].depth;
	vec_reserve(&coarsener->frames, frames);
	for (size_t i = 0, at = 0; i < n; at += records[i++].depth) {
		bool follows_like = i && records[i].kind == records[i - 1].kind;

		batch[i] = coarsened(coarsener, &records[i], coarsener->frames.v + at,
				     follows_like ? records[i].shared : 0);
	}
	return sink_records(sink->next, batch, n, err);
}

struct sink *coarsener_init(struct coarsener *coarsener, enum grouping by, struct sink *next)
{
	*coarsener =
		(struct coarsener){ .sink = { .records = take_records, .next = next }, .by = by };
	return &coarsener->sink;
}

void coarsener_free(struct coarsener *coarsener)
{
	vec_free(&coarsener->frames);
}
