/* Making gzip data. base/input.h reads it. */
#ifndef PROF_BASE_GZIP_H
#define PROF_BASE_GZIP_H
#include "base/str.h"

/* zlib's windowBits for a gzip wrapper and the largest window. */
#define GZIP_WINDOW (16 + 15)

static inline bool gzip_has_magic(struct str bytes)
{
	return str_starts(bytes, STR("\x1f\x8b\x08"));
}

/* @bytes as one gzip member of *@size bytes, with no name or time in it. The caller frees it. */
char *gzip_compress(struct str bytes, size_t *size);

#endif
