/* A system call for each job would cost too much, so one timer ticks for as long as jobs come. */
#include "binary/watchdog.h"

#include <pthread.h>
#include <unistd.h>

#define WATCHDOG_SIGNAL (SIGRTMIN + 1)
#define TICK_NS 100000000

void watchdog_abandon(struct watchdog *watchdog)
{
	siglongjmp(watchdog->escape, 1);
}

static void set_armed(struct watchdog *watchdog, bool armed)
{
	struct timespec tick = { 0, armed ? TICK_NS : 0 };

	watchdog->armed = armed;
	timer_settime(watchdog->timer, 0, &(struct itimerspec){ tick, tick }, nullptr);
}

static void on_tick(int, siginfo_t *info, void *)
{
	struct watchdog *watchdog = info->si_value.sival_ptr;

	if (info->si_code != SI_TIMER)
		return;
	if (!watchdog->running)
		set_armed(watchdog, false);
	else if (watchdog->ticks++ && !watchdog->paused)
		watchdog_abandon(watchdog);
}

void watchdog_free(struct watchdog *watchdog)
{
	if (watchdog->has_timer)
		timer_delete(watchdog->timer);
	watchdog->has_timer = false;
	watchdog->armed = false;
}

static void create_timer(struct watchdog *watchdog, clockid_t clock)
{
	/* SA_NODEFER, because the jump out of the handler does not restore the signal mask. */
	struct sigaction action = { .sa_sigaction = on_tick,
				    .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART };
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = WATCHDOG_SIGNAL,
				  .sigev_value.sival_ptr = watchdog,
				  ._sigev_un._tid = gettid() };

	watchdog_free(watchdog);
	watchdog->clock = clock;
	watchdog->has_timer = !sigaction(WATCHDOG_SIGNAL, &action, nullptr) &&
			      !timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &watchdog->timer);
}

void watchdog_run(struct watchdog *watchdog, void (*job)(void *), void *context)
{
	clockid_t clock;

	/* A new thread often has the pthread_t of one that has ended, but it has its own clock. */
	pthread_getcpuclockid(pthread_self(), &clock);
	if (!watchdog->has_timer || watchdog->clock != clock)
		create_timer(watchdog, clock);
	if (!sigsetjmp(watchdog->escape, 0)) {
		watchdog->ticks = 0;
		watchdog->running = true;
		if (watchdog->has_timer && !watchdog->armed)
			set_armed(watchdog, true);
		job(context);
	}
	watchdog->running = false;
}
