/* A list of input files, gathered from operands, directories and lists. Empty when zeroed. */
#ifndef PROF_BASE_PATHS_H
#define PROF_BASE_PATHS_H
#include "base/mem.h"

struct paths {
	VEC(const char *) list;
	struct arena arena;
};

/*
 * Add @path or, if it is a directory, the regular files under it in bytewise order. Names that
 * start with a dot are passed over. Symbolic links are followed, but add nothing that the directory
 * holds already, and one that leads nowhere is an error.
 */
int paths_add(struct paths *paths, const char *path, struct error *err);

/* Add each line of the file @list in the same way. */
int paths_add_listed(struct paths *paths, const char *list, struct error *err);

void paths_free(struct paths *paths);

#endif
