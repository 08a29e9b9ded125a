/* Measuring and cutting text by characters. A byte of invalid UTF-8 counts as one. */
#ifndef PROF_REPORT_CLIP_H
#define PROF_REPORT_CLIP_H
#include "base/str.h"

/* How many bytes of printable ASCII @text starts with. */
size_t printable_length(struct str text);

/* The bytes in the well-formed UTF-8 character that @text starts with, or 0 if there is none. */
size_t utf8_length(struct str text);

size_t text_length(struct str text);

/* The first @n characters of @text, or all of it. */
struct str text_head(struct str text, size_t n);

#endif
