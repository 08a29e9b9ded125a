/* Running a function of another library that may never return, with a limit on its CPU time. */
#ifndef PROF_BINARY_WATCHDOG_H
#define PROF_BINARY_WATCHDOG_H
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>

/* Zero it before each run. */
struct watchdog {
	sigjmp_buf escape;
	volatile sig_atomic_t
		paused; /* the job sets it while it must not be stopped, as in malloc */
};

/* Call @job. If @timed, abandon it after a tenth of a second of this thread's CPU time. */
void watchdog_run(struct watchdog *watchdog, bool timed, void (*job)(void *), void *context);

/* From inside the job: make watchdog_run() return now. */
_Noreturn void watchdog_abandon(struct watchdog *watchdog);

#endif
