/* What the text formats share. */
#ifndef PROF_FORMAT_COMMON_TEXT_H
#define PROF_FORMAT_COMMON_TEXT_H
#include "format/format.h"

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

/* Take the last run of non-blank bytes from @rest, and the blanks before it. */
struct str take_last_word(struct str *rest);

/*
 * The probe of a text format, whose lines @fit recognises. @head passes if its first line fits, or
 * half of its lines do. If it has control bytes, all must fit. Comments are not counted.
 */
bool text_probe(struct str head, bool (*fit)(struct str line));

#endif
