/* The runs that an operand of a comparison stands for. */
#ifndef PROF_REPORT_DIFF_RUN_LIST_H
#define PROF_REPORT_DIFF_RUN_LIST_H
#include "base/paths.h"

/*
 * Add to @runs each entry of the directory @path, in bytewise order; a subdirectory is one run.
 * Names that start with a dot are passed over. Any other @path is itself the only run.
 */
int list_runs(struct paths *runs, const char *path, struct error *err);

#endif
