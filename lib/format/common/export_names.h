/* The names of functions and modules, as the writers of other tools' formats need them. */
#ifndef PROF_FORMAT_COMMON_EXPORT_NAMES_H
#define PROF_FORMAT_COMMON_EXPORT_NAMES_H
#include "base/output.h"
#include "stream/record.h"

/* Whether @module is named like a shared library or a kernel module, and so is no program. */
static inline bool is_library_path(struct str module)
{
	struct str name = str_basename(module);

	return name.len &&
	       (memmem(name.p, name.len, ".so", 3) || memmem(name.p, name.len, ".ko", 3));
}

#endif
