/* Telling binaries and streams from sample files by their first bytes, with no format's reader. */
#ifndef PROF_PIPELINE_PROBE_H
#define PROF_PIPELINE_PROBE_H
#include "base/input.h"

enum content {
	CONTENT_SAMPLES, /* or anything unknown, which is for prof-decode to explain */
	CONTENT_STREAM,
	CONTENT_STREAM_BY_FILE, /* a stream whose records have `file` labels */
};

/* Whether @path is a regular file that holds an ELF, PE or Mach-O binary. */
bool probe_is_binary(const char *path);
/* Whether it is an uncompressed gmon file of GNU's. This is far quicker than probe_file(). */
bool probe_is_gmon(const char *path);

/* Find what the open input @in holds. It consumes nothing. */
int probe_content(struct input *in, enum content *content, struct error *err);
/* The same for the regular file @path. */
int probe_file(const char *path, enum content *content, struct error *err);

#endif
