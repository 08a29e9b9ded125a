/* Building the tree of paths from a stream. */
#ifndef PROF_REPORT_FLAME_TREE_H
#define PROF_REPORT_FLAME_TREE_H
#include "report/flame/paths.h"

/*
 * With @compared, clones and inlined calls go by their function, so that two builds agree. BY_LABEL
 * draws functions, with that label as their root. The selection chooses whole stacks.
 */
void flame_tree_init(struct flame_tree *tree, const struct profile_options *options, bool compared);
void flame_tree_free(struct flame_tree *tree);

/*
 * Feed tree->sink the old profile, if there is one, and then the new. Call this after each. It
 * estimates stacks where there are only calls, and fails if no one unit can be chosen.
 */
int flame_tree_finish(struct flame_tree *tree, struct error *err);

#endif
