/* SPDX-License-Identifier: 0BSD */
/* Taking samples, and seeing that the recorder reads them in time. */
#ifndef PROF_RUNTIME_SAMPLE_H
#define PROF_RUNTIME_SAMPLE_H
#include "sampler.h"

/* Record the interrupted @context as @periods of CPU time. It runs in the signal handler. */
void sample_take(const ucontext_t *context, unsigned periods);

/* Wait a short while at most until the recorder has read this process's samples. */
void samples_wait_until_read(void);
/* Call it before the process ends or execs, while the recorder can still read its mappings. */
void samples_flush(void);

#endif
