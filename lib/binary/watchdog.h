/* Running functions of another library that may never return, with a limit on their CPU time. */
#ifndef PROF_BINARY_WATCHDOG_H
#define PROF_BINARY_WATCHDOG_H
#include <setjmp.h>
#include <signal.h>
#include <time.h>

/* Ready when zeroed. It keeps its timer between jobs, so do not move it. */
struct watchdog {
	volatile sig_atomic_t paused; /* a job sets it while it must not be stopped, as in malloc */

	sigjmp_buf escape;
	bool has_timer;
	timer_t timer;
	clockid_t clock; /* of the thread whose CPU time the timer counts */
	volatile sig_atomic_t armed, running, ticks;
};

/* Call @job, and abandon it if it takes between one and two tenths of a second. */
void watchdog_run(struct watchdog *watchdog, void (*job)(void *), void *context);

/* From inside the job: make watchdog_run() return now. */
[[noreturn]] void watchdog_abandon(struct watchdog *watchdog);

void watchdog_free(struct watchdog *watchdog);

#endif
