/* SPDX-License-Identifier: 0BSD */
/* Giving each thread a timer and a signal stack, and taking them back when it ends. */
#ifndef PROF_RUNTIME_THREAD_LIFE_H
#define PROF_RUNTIME_THREAD_LIFE_H
#include "sampler.h"

/* Start to sample the main thread, whose stack ends near @stack_high. */
void threads_init(uintptr_t stack_high);

#endif
