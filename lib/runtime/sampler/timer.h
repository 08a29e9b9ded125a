/* SPDX-License-Identifier: 0BSD */
/* The calling thread's timer, and the account of the CPU time that its samples stand for. */
#ifndef PROF_RUNTIME_TIMER_H
#define PROF_RUNTIME_TIMER_H
#include "sampler.h"

void thread_start_timer(void);
void thread_delete_timer(void);
/* Stop or restart it. */
void thread_run_timer(bool running);

/* Note that it has expired @periods times. Returns how many periods the sample is to count. */
unsigned thread_count_periods(unsigned periods);
/* Add what the thread's samples got wrong to the session's rounding error. */
void thread_settle(void);

#endif
