/* Measuring and cutting text by characters. A byte of invalid UTF-8 counts as one. */
#ifndef PROF_REPORT_CLIP_H
#define PROF_REPORT_CLIP_H
#include "base/output.h"

size_t text_length(struct str text);

/* The first @n characters of @text, or all of it. */
struct str text_head(struct str text, size_t n);

/* A function's @name without template arguments and parameters, in @scratch. */
struct str name_abridged(struct str name, struct output *scratch);

/* @name without the "namespace::" and "package/" parts that make it over @n characters. */
struct str name_unqualified(struct str name, size_t n);

#endif
