/* Names short enough to stand among code. */
#ifndef PROF_REPORT_ANNOTATE_BRIEF_H
#define PROF_REPORT_ANNOTATE_BRIEF_H
#include "base/mem.h"

/* A demangled @name without its return type, template arguments and parameters, in @arena. */
struct str brief_name(struct arena *arena, struct str name);

#endif
