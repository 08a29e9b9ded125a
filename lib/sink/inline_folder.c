#include "sink/inline_folder.h"

static bool has_inlined(const struct frame *frames, size_t n)
{
	for (size_t i = 0; i < n; i++) {
		if (frames[i].role == FRAME_INLINE)
			return true;
	}
	return false;
}

static int pass_folded(struct inline_folder *folder, struct record rec, struct error *err)
{
	size_t code_depth = record_code_depth(&rec);

	folder->frames.n = 0;
	for (size_t i = 0; i < rec.depth; i++) {
		if (rec.frames[i].role != FRAME_INLINE || i + 1 == code_depth)
			vec_add(&folder->frames, rec.frames[i]);
	}
	rec.frames = folder->frames.v;
	rec.depth = folder->frames.n;
	rec.shared = 0;
	return sink_record(folder->sink.next, &rec, err);
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct inline_folder *folder = container_of(sink, struct inline_folder, sink);

	for (size_t i = 0; i < n && !folder->has_seen_inlined; i++)
		folder->has_seen_inlined = has_inlined(
			records[i].frames, records[i].depth - (i ? records[i].shared : 0));
	if (!folder->folds || !folder->has_seen_inlined)
		return sink_records(sink->next, records, n, err);
	for (size_t i = 0; i < n; i++) {
		if (pass_folded(folder, records[i], err) < 0)
			return -1;
	}
	return 0;
}

void inline_folder_init(struct inline_folder *folder, bool folds, struct sink *next)
{
	*folder = (struct inline_folder){ .sink = { .records = take_records, .next = next },
					  .folds = folds };
}

void inline_folder_free(struct inline_folder *folder)
{
	vec_free(&folder->frames);
}
