/* The name of the profile. Each rank of an MPI or Slurm job needs one of its own. */
#ifndef PROF_RECORD_OUTPUT_NAME_H
#define PROF_RECORD_OUTPUT_NAME_H
#include <sys/types.h>

#include "base/error.h"

/* "prof.out", or in a job "prof.out.%h.%r". */
const char *output_name_default(void);

/*
 * @pattern with the host for %h, @pid for %p, the rank for %r and "%" for %%. The caller frees it.
 * Null if the pattern is bad.
 */
char *output_name_expand(const char *pattern, pid_t pid, struct error *err);

/* Fail if @path could not be written. A long run should not end with that news. */
int output_name_check(const char *path, struct error *err);

#endif
