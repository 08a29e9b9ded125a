/* The fixed words of the stream, shared by its reader and its writer. */
#ifndef PROF_STREAM_WORDS_H
#define PROF_STREAM_WORDS_H
#include "stream/record.h"

#define VERSION_NOTE "#prof 1"

/* Each word can be read as KIND_WORD_SIZE bytes, and so be copied in one step. */
#define KIND_WORD_SIZE 8
static const struct str kind_words[] = {
	[RECORD_SAMPLE] = { "sample\0", 6 },
	[RECORD_ARC] = { "arc\0\0\0\0", 3 },
	[RECORD_BLOCK] = { "block\0\0", 5 },
};

static const struct str role_words[] = {
	[FRAME_RECORDED] = { "-", 1 },
	[FRAME_INLINE] = { "inline", 6 },
	[FRAME_TAIL] = { "tail", 4 },
	[FRAME_LABEL] = { "label", 5 },
};

#endif
