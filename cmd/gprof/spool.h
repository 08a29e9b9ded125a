/* The symbolized stream, kept in a file in memory so that several reports can read it. */
#ifndef PROF_GPROF_SPOOL_H
#define PROF_GPROF_SPOOL_H
#include "gprof/request.h"

/* Returns its descriptor, or -1. @request is then complete: see survey_stream(). */
int spool_fill(struct request *request, struct cli *cli);

#endif
