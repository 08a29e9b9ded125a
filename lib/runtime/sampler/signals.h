/* SPDX-License-Identifier: 0BSD */
/*
 * Sharing the signal with the program. The kernel has our handler for it, and our signal stack, and
 * does not block it. The program is shown its own action, stack and mask, and its handler gets
 * every such signal that did not come from our timers.
 */
#ifndef PROF_RUNTIME_SIGNALS_H
#define PROF_RUNTIME_SIGNALS_H
#include "sampler.h"

void signals_init(void);
/* Make the calling thread ready to take the signal, on thread.signal_stack. */
void signals_enter_thread(bool blocks_signal);
void signals_leave_thread(void);

/* Really block or unblock the signal. Returns whether it was blocked. */
bool signals_block(bool block);
/* Whether the program believes that the calling thread blocks it. */
bool signals_blocked_by_program(void);

#endif
