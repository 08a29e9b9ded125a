/* Giving the same code one path, though two builds name or inline it differently. */
#ifndef PROF_REPORT_FLAME_ALIGN_H
#define PROF_REPORT_FLAME_ALIGN_H
#include "report/flame/paths.h"

/* Both profiles have been read, and no path has been added to its callers yet. */
void flame_align_builds(struct flame_tree *tree, const struct error *err);

#endif
