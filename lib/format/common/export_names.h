/* The names of functions and modules, as the writers of other tools' formats need them. */
#ifndef PROF_FORMAT_COMMON_EXPORT_NAMES_H
#define PROF_FORMAT_COMMON_EXPORT_NAMES_H
#include "base/output.h"
#include "stream/record.h"

/* Whether @module is named like a shared library or a kernel module, and so is no program. */
bool is_library_path(struct str module);

/*
 * Whether two frames of one tally have the same function, file and role. Neighbours in a sorted
 * tally mostly do, so a writer need not look their names up again.
 */
static inline bool frames_share_names(const struct frame *a, const struct frame *b)
{
	return a->role == b->role && frames_share_function(a, b) && str_eq(a->file, b->file);
}

/* Append the escaped @name for a format that has no escapes. Only control bytes stay escaped. */
void output_name(struct output *out, struct str name);

/* The same for @frame's function. If that is unknown, its address or its module is written. */
void output_function(struct output *out, const struct frame *frame);

#endif
