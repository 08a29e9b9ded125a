/* Spreading independent jobs over the processors. */
#ifndef PROF_BASE_PARALLEL_H
#define PROF_BASE_PARALLEL_H
#include <stddef.h>

/* How many processors this process may use. */
unsigned parallel_processors(void);

/*
 * Call @job for each index below @n, in rising order of starting, on up to @workers threads of
 * which the caller is one, and wait for them all. No two calls at one time have the same worker
 * number.
 */
void parallel_for(size_t n, unsigned workers,
		  void (*job)(void *context, unsigned worker, size_t index), void *context);

#endif
