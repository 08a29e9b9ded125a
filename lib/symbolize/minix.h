/* Where a MINIX source tree keeps the binary of each system process. */
#ifndef PROF_SYMBOLIZE_MINIX_H
#define PROF_SYMBOLIZE_MINIX_H
#include "binary/build_id_cache.h"

/* Whether MINIX may have cut the name of a process to get @name. */
static inline bool minix_name_may_be_cut(struct str name)
{
	return name.len == 7 || name.len == 8 || name.len == 15 || name.len == 16;
}

/* Add the files under @tree that may be the process @name, which ends in a NUL. */
void candidates_add_minix(struct candidates *list, const char *tree, struct str name);

#endif
