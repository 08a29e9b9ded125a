/* Knowing a sum by its path. Its inode will not do, as other jobs may replace it at any time. */
#ifndef PROF_MERGE_REAL_PATH_H
#define PROF_MERGE_REAL_PATH_H
#include <stdbool.h>

/* As realpath(), but the file need not exist. The caller frees the result. */
char *real_path(const char *path);

/* Whether real_path() of @path is @real. It is quick where it is not. */
bool leads_to(const char *path, const char *real);

#endif
