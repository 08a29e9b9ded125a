/* The file of --names: one function's whole name on each line. */
#ifndef PROF_REPORT_ANNOTATE_NAME_LIST_H
#define PROF_REPORT_ANNOTATE_NAME_LIST_H
#include "report/annotate/annotate.h"

int name_list_read(struct strings *names, const char *path, struct error *err);

/* Warn of each name that is neither in the profile nor in a binary that was opened. */
void name_list_warn_unknown(const struct strings *names, const struct annotate_input *input,
			    const struct error *err);

#endif
