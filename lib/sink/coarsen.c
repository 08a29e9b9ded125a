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

struct record coarsener_apply(struct coarsener *coarsener, const struct record *rec)
{
	struct record result = *rec;

	if (rec->kind != RECORD_SAMPLE && !coarsener->across_builds)
		return result;
	vec_reserve(&coarsener->frames, rec->depth);
	result.frames = coarsener->frames.v;
	for (size_t i = 0; i < rec->depth; i++) {
		coarsener->frames.v[i] = frame_coarsened(&rec->frames[i], coarsener->by);
		if (coarsener->across_builds && rec->frames[i].role != FRAME_LABEL)
			drop_build_detail(&coarsener->frames.v[i]);
	}
	return result;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct record coarse = coarsener_apply(container_of(sink, struct coarsener, sink), rec);

	return sink_record(sink->next, &coarse, err);
}

struct sink *coarsener_init(struct coarsener *coarsener, enum grouping by, struct sink *next)
{
	*coarsener =
		(struct coarsener){ .sink = { .record = take_record, .next = next }, .by = by };
	return &coarsener->sink;
}

void coarsener_free(struct coarsener *coarsener)
{
	vec_free(&coarsener->frames);
}
