/*
 * Any bytes as UTF-8 that is safe on a terminal. Control characters are escaped, and what is not
 * UTF-8 is read as Latin-1.
 */
#ifndef PROF_REPORT_ANNOTATE_VISIBLE_H
#define PROF_REPORT_ANNOTATE_VISIBLE_H
#include "base/output.h"

/* With tabs expanded, in @arena, and with a NUL after it. */
struct str visible_text(struct arena *arena, struct str raw);
/* With tabs as they are. */
void visible_print(struct output *out, struct str raw);

#endif
