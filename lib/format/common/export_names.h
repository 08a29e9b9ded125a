/* The names of functions and modules, as the writers of other tools' formats need them. */
#ifndef PROF_FORMAT_COMMON_EXPORT_NAMES_H
#define PROF_FORMAT_COMMON_EXPORT_NAMES_H
#include "base/output.h"
#include "stream/record.h"

/* Whether @module is named like a shared library or a kernel module, and so is no program. */
bool is_library_path(struct str module);

/* Append the escaped @name for a format that has no escapes. Only control bytes stay escaped. */
void output_name(struct output *out, struct str name);

/* The same for @frame's function. If that is unknown, its address or its module is written. */
void output_function(struct output *out, const struct frame *frame);

#endif
