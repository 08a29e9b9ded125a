/* Demangled names made short enough for a label or a column. */
#ifndef PROF_REPORT_SHORTEN_H
#define PROF_REPORT_SHORTEN_H
#include "base/output.h"

/* These two results are in @scratch, and last until it is used again. */

/* @name without its template arguments, and without the parameters that end it. */
struct str name_abridged(struct str name, struct output *scratch);
/* To stand among code: without its return type too, and whatever follows its parameters. */
struct str name_brief(struct str name, struct output *scratch);

/* @name without the "namespace::" and "package/" parts that make it over @n characters. */
struct str name_unqualified(struct str name, size_t n);

#endif
