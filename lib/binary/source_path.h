/* Turning the file names in DWARF into the paths that users see. */
#ifndef PROF_BINARY_SOURCE_PATH_H
#define PROF_BINARY_SOURCE_PATH_H
#include "base/mem.h"

/* Cut @root, which is zeroed at first, back to the deepest directory that also holds @directory. */
void source_root_narrow(struct str *root, struct str directory);

/*
 * The path of @name for a unit that was compiled in @directory, which may be empty. The result is
 * relative to @root if it lies under it.
 */
struct str source_path_shown(struct arena *arena, struct str root, struct str directory,
			     struct str name);

#endif
