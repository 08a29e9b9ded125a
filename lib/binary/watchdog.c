#include "binary/watchdog.h"

#include <time.h>
#include <unistd.h>

#define WATCHDOG_SIGNAL (SIGRTMIN + 1)
#define TIME_LIMIT_NS 100000000

void watchdog_abandon(struct watchdog *watchdog)
{
	siglongjmp(watchdog->escape, 1);
}

static void on_timeout(int signal, siginfo_t *info, void *context)
{
	struct watchdog *watchdog = info->si_value.sival_ptr;

	(void)signal;
	(void)context;
	if (info->si_code == SI_TIMER && !watchdog->paused)
		watchdog_abandon(watchdog);
}

static bool start_timer(struct watchdog *watchdog, timer_t *timer)
{
	/* SA_NODEFER, because the jump out of the handler does not restore the signal mask. */
	struct sigaction action = { .sa_sigaction = on_timeout,
				    .sa_flags = SA_SIGINFO | SA_NODEFER };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = WATCHDOG_SIGNAL,
				  .sigev_value.sival_ptr = watchdog,
				  ._sigev_un._tid = gettid() };
	struct timespec limit = { 0, TIME_LIMIT_NS };

	if (sigaction(WATCHDOG_SIGNAL, &action, NULL) ||
	    timer_create(CLOCK_THREAD_CPUTIME_ID, &event, timer))
		return false;
	timer_settime(*timer, 0, &(struct itimerspec){ limit, limit }, NULL);
	return true;
}

static void run_until_abandoned(struct watchdog *watchdog, void (*job)(void *), void *context)
{
	if (!sigsetjmp(watchdog->escape, 0)) {
		watchdog->paused = false;
		job(context);
	}
	watchdog->paused = true;
}

void watchdog_run(struct watchdog *watchdog, bool timed, void (*job)(void *), void *context)
{
	timer_t timer = NULL;

	watchdog->paused = true;
	timed = timed && start_timer(watchdog, &timer);
	run_until_abandoned(watchdog, job, context);
	if (timed)
		timer_delete(timer);
}
