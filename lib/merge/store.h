/* Writing the sum of a merge. */
#ifndef PROF_MERGE_STORE_H
#define PROF_MERGE_STORE_H
#include "merge/merge.h"

/* Finish @merger and write its sum. */
int merger_write(struct merger *merger, const struct format *format, struct output *out,
		 struct error *err);

/*
 * Add what @path holds, and replace it by the sum, all under a lock that other processes wait for.
 * If @format is null, the file keeps its format, or gets the one that its name implies.
 */
int merger_store_into(struct merger *merger, const char *path, const struct format *format,
		      struct error *err);

/* The format of the file at @path, or null. */
const struct format *store_present_format(const char *path);

#endif
