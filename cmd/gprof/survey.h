/* A look at the stream, for what a gprof command line leaves to the profile. */
#ifndef PROF_GPROF_SURVEY_H
#define PROF_GPROF_SURVEY_H
#include "gprof/request.h"

/*
 * Show the symspecs every frame of the stream in @path, and find the arcs that they drop. If
 * @request names no report, pick them as gprof does, from the kinds of record.
 */
int survey_stream(struct request *request, struct cli *cli, const char *path);

#endif
