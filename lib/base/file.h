/* Files by path: safely opening those that a profile names, and replacing one in a single step. */
#ifndef PROF_BASE_FILE_H
#define PROF_BASE_FILE_H
#include <sys/stat.h>

#include "base/error.h"
#include "base/str.h"

bool file_is_regular(const char *path);
/* Whether something is at @path that is not a regular file. */
bool file_is_special(const char *path);

/* @name as seen from the directory that really holds @path. The caller frees it. */
char *file_beside(const char *path, const char *name);

/*
 * Open @path to read, if it is a regular file. Use it for any path that came out of a profile or
 * a binary: it never opens a device or waits on a FIFO. Returns the descriptor, or -1.
 */
int file_open_regular(const char *path, struct stat *status, struct error *err);

/* Read the start of @path into @head, if it is a regular file. Returns what there was of it. */
struct str file_head(const char *path, char *head, size_t size);

/* Fail if the regular file @fd was written to since @opened was taken. */
int file_check_unchanged(int fd, const struct stat *opened, const char *path, struct error *err);

/* Write all of @bytes. Returns 0 or an errno. */
int file_write(int fd, struct str bytes);

/*
 * Like realpath(), but the file need not exist, even at the end of a symbolic link. It stops at a
 * name for one of our descriptors, so /dev/stdout gives /proc/PID/fd/1. The caller frees it.
 */
char *file_real_path(const char *path);
/*
 * Whether file_real_path() of @path is @real; quick where it is not. Inodes would not tell, since
 * another job may replace the file at any time.
 */
bool file_leads_to(const char *path, const char *real);
/* The descriptor that @real, a result of file_real_path(), stands for; -1 for an ordinary file. */
int file_descriptor_named(const char *real);

/*
 * Give @path the contents @bytes, compressed if its name asks for that (base/compress.h). Whatever
 * fails, a regular file is whole or untouched. It keeps its owner, mode and hard links, and a
 * symbolic link is written through. A name such as /dev/stdout writes to that descriptor, where it
 * stands.
 */
int file_replace(const char *path, struct str bytes, struct error *err);

#endif
