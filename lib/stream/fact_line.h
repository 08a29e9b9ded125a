/*
 * A fact as a '#' line. "#module", "#histogram" and "#default" hold key=value words: unknown keys
 * are passed over, and a space in a value is \x20.
 */
#ifndef PROF_STREAM_FACT_LINE_H
#define PROF_STREAM_FACT_LINE_H
#include "base/output.h"
#include "stream/facts.h"

/* @line starts with '#' and has no newline. The fact's strings point into it, or into @arena. */
int fact_parse(struct str line, struct arena *arena, struct fact *fact, struct error *err);
/* Without a newline. */
void fact_write(struct output *out, const struct fact *fact);
/* More than fact_write() reserves for @fact in all. */
size_t fact_line_room(const struct fact *fact);

#endif
