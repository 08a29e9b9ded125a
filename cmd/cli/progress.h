/* A line on the terminal that counts files, shown only once the work has proved long. */
#ifndef PROF_CLI_PROGRESS_H
#define PROF_CLI_PROGRESS_H
#include <stddef.h>

/* Does nothing unless standard error is a terminal. */
void progress_show(size_t done, size_t total);
void progress_clear(void);

#endif
