/* The symbolized stream, kept in a file in memory so that several reports can read it. */
#ifndef PROF_GPROF_SPOOL_H
#define PROF_GPROF_SPOOL_H
#include "gprof/request.h"

/*
 * Returns its descriptor, or -1. On the way it shows the symspecs every frame, and if @request
 * names no report, picks them as gprof does from the kinds of record.
 */
int spool_fill(struct request *request, struct cli *cli);

#endif
