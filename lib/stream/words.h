/* The fixed words of the stream, shared by its reader and its writer. */
#ifndef PROF_STREAM_WORDS_H
#define PROF_STREAM_WORDS_H
#include "stream/record.h"

/* A stream starts with START_LINE, and has END_LINE last if its writer succeeded. */
#define START_LINE "#prof 2"
#define END_LINE "#end"
/* Before an "#error" line in a pipe: where its writer has printed the message already. */
#define PRINTED_WORD "#printed-on"
/*
 * Inside a line, START_WORD shows that cat joined a stream to one that was cut. So a name that
 * holds it is written with ESCAPED_START_WORD, which the reader turns back.
 */
#define START_WORD STR("#prof")
#define ESCAPED_START_WORD STR("\\x23prof")

/* The first START_WORD in @text, or null. memmem() is slower where the first byte is so rare. */
static inline const char *find_start_word(struct str text)
{
	for (const char *at; text.len && (at = memchr(text.p, '#', text.len));) {
		text = str_between(at + 1, text.p + text.len);
		if (str_starts(text, str_from(START_WORD, 1)))
			return at;
	}
	return nullptr;
}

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
