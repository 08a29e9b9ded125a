/*
 * Measuring and cutting text by a terminal's columns, in the same way in every locale. A Chinese
 * character takes two, and a byte of invalid UTF-8 one.
 */
#ifndef PROF_BASE_CLIP_H
#define PROF_BASE_CLIP_H
#include "base/str.h"

/* How many bytes of printable ASCII @text starts with. */
size_t printable_length(struct str text);

/* The bytes in the well-formed UTF-8 character that @text starts with, or 0 if there is none. */
size_t utf8_length(struct str text);

size_t text_width(struct str text);

/* As much of the start of @text, or of its end, as fits in @width columns. */
struct str text_head(struct str text, size_t width);
struct str text_tail(struct str text, size_t width);

#endif
