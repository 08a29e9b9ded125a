/* Compressing with gzip, xz, zstd or bzip2. The result depends only on the bytes. */
#ifndef PROF_BASE_COMPRESS_H
#define PROF_BASE_COMPRESS_H
#include "base/output.h"

/* Append the compressed form of @bytes to @out. */
typedef void compressor(struct output *out, struct str bytes);

compressor compress_gzip;

/* The compressor that the end of @name asks for: .gz, .xz, .zst or .bz2. Null if there is none. */
compressor *compressor_for(struct str name);

/* @name without such an ending. */
static inline struct str without_compression_suffix(struct str name)
{
	return compressor_for(name) ? str_between(name.p, memrchr(name.p, '.', name.len)) : name;
}

#endif
