/* Decompressing gzip, xz, zstd and bzip2 data, a piece at a time. */
#ifndef PROF_BASE_DECOMPRESS_H
#define PROF_BASE_DECOMPRESS_H
#include <sys/types.h>

#include "base/error.h"
#include "base/str.h"

#define GZIP_MAGIC STR("\x1f\x8b\x08")

/* How many bytes decompressor_create() needs to see. */
#define COMPRESSION_MAGIC_SIZE 10

/* A decompressor for data that starts with @head, or null if the data is not compressed. */
struct decompressor *decompressor_create(struct str head, const char *path);
/* The usual ending of such a file's name, such as ".xz". */
const char *decompressor_suffix(const struct decompressor *dec);
/* Accepts null. */
void decompressor_destroy(struct decompressor *dec);

/*
 * Take bytes from @packed and write up to @room bytes at @to. Returns how many were written, 0 if
 * @packed is used up and more is needed, or -1. Files that were joined by cat read as one.
 */
ssize_t decompressor_run(struct decompressor *dec, struct str *packed, char *to, size_t room,
			 struct error *err);

/* Call this at the end of the file. It fails if the data was cut short. */
int decompressor_finish(const struct decompressor *dec, struct error *err);

#endif
