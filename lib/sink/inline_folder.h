/* A sink that notices inlined frames, and can give their cost to the function that holds them. */
#ifndef PROF_SINK_INLINE_FOLDER_H
#define PROF_SINK_INLINE_FOLDER_H
#include "base/mem.h"
#include "stream/record.h"

struct inline_folder {
	struct sink sink;
	bool folds; /* otherwise the records pass as they are */
	bool has_seen_inlined;
	VEC(struct frame) frames;
};

void inline_folder_init(struct inline_folder *folder, bool folds, struct sink *next);
void inline_folder_free(struct inline_folder *folder);

#endif
