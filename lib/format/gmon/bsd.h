/* The BSD histogram, which Apple's files hold too. */
#ifndef PROF_FORMAT_GMON_BSD_H
#define PROF_FORMAT_GMON_BSD_H
#include "format/gmon/common.h"

/* Whether a 4.4BSD header starts at @cur, in its byte order. */
bool bsd_at_header(const struct cursor *cur, unsigned pointer);

/* A header and its bins. @old_size is the size of an old header, or 0 for that of 4.4BSD. */
int bsd_add_histogram(struct cursor *cur, unsigned old_size, const struct decode_options *options,
		      struct counters *counters, struct error *err);

#endif
