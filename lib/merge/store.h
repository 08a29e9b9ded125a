/* Writing the sum of a merge. */
#ifndef PROF_MERGE_STORE_H
#define PROF_MERGE_STORE_H
#include "merge/merge.h"

/* Finish @merger and write its sum. */
int merger_write(struct merger *merger, const struct format *format, struct output *out,
		 struct error *err);

/* Write it to @path, whole or not at all. If @format is NULL, the name implies it. */
int merger_store(struct merger *merger, const char *path, const struct format *format,
		 struct error *err);

/* Likewise, but first add what @path holds, all under a lock that other processes wait for. */
int merger_store_into(struct merger *merger, const char *path, const struct format *format,
		      struct error *err);

/* Fail if @path is a recording, such as perf.data, that a sum must not take the place of. */
int merger_check_replaceable(const char *path, struct error *err);

#endif
