/* Spreading independent jobs over the processors. */
#ifndef PROF_BASE_PARALLEL_H
#define PROF_BASE_PARALLEL_H
#include <stddef.h>

/* How many processors this process may use. */
unsigned parallel_processors(void);

/* No two calls at one time have the same worker number. The thread that started the work is 0. */
typedef void parallel_job(void *context, unsigned worker, size_t index);

/*
 * Have @job called for each index below @n, in rising order of starting, on up to @workers threads.
 * The caller is one of them, but only works inside the next two functions.
 */
struct parallel *parallel_start(size_t n, unsigned workers, parallel_job *job, void *context);
/* Do the next job. False if all have been started. */
bool parallel_help(struct parallel *work);
/* Help until all are done, and free @work. */
void parallel_finish(struct parallel *work);

static inline void parallel_for(size_t n, unsigned workers, parallel_job *job, void *context)
{
	parallel_finish(parallel_start(n, n < workers ? (unsigned)n : workers, job, context));
}

#endif
