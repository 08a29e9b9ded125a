/* SPDX-License-Identifier: 0BSD */
#include "timer.h"

#include <stdlib.h>

static int64_t cpu_time(void)
{
	struct timespec now;

	syscall(SYS_clock_gettime, CLOCK_THREAD_CPUTIME_ID, &now);
	return now.tv_sec * NANOSECONDS + now.tv_nsec;
}

static struct timespec timespec_of(uint64_t nanoseconds)
{
	return (struct timespec){ (time_t)(nanoseconds / NANOSECONDS),
				  (long)(nanoseconds % NANOSECONDS) };
}

/*
 * The kernel fires a timer at the first tick after it is due. If a period is N ticks, the timer is
 * set for one of the first N at random. Every moment of a thread then has the same chance of being
 * sampled, even if the thread is shorter than a period.
 */
void thread_run_timer(bool running)
{
	const struct session *session = process.session;
	struct itimerspec times = {};

	if (!thread.has_timer)
		return;
	if (running) {
		thread.accounted = cpu_time();

		uint64_t random = (uint64_t)thread.accounted * 0x9e3779b97f4a7c15 >> 32;
		uint64_t first = random % session->period / session->tick * session->tick + 1;

		times = (struct itimerspec){ timespec_of(session->period), timespec_of(first) };
	}
	syscall(SYS_timer_settime, thread.timer, 0, &times, nullptr);
}

void thread_start_timer(void)
{
	struct sigevent event = { .sigev_notify = SIGEV_THREAD_ID,
				  .sigev_signo = SAMPLE_SIGNAL,
				  .sigev_value.sival_ptr = &process };

	event._sigev_un._tid = (pid_t)syscall(SYS_gettid);
	thread.has_sample = false;
	thread.has_timer =
		!syscall(SYS_timer_create, CLOCK_THREAD_CPUTIME_ID, &event, &thread.timer);
	if (!thread.has_timer)
		process.session->obstacles |= OBSTACLE_NO_TIMER;
	thread_run_timer(!thread.paused);
}

void thread_settle(void)
{
	int64_t error = cpu_time() - thread.accounted;

	/* A larger error is not from rounding. That time was really not sampled. */
	if (thread.has_timer && llabs(error) < 2 * (int64_t)process.session->period)
		process.session->rounding_error += error;
	thread.accounted += error;
}

void thread_delete_timer(void)
{
	if (thread.has_timer && process_is_sampled()) {
		syscall(SYS_timer_delete, thread.timer);
		thread_settle();
	}
	thread.has_timer = false;
}

/*
 * A short thread gets too few or too many periods by chance. So that this does not add up over many
 * threads, a thread's first sample takes one period more or less when the error has grown.
 */
static unsigned correct_rounding(unsigned periods)
{
	int64_t period = (int64_t)process.session->period, error = process.session->rounding_error;
	int correction = (error > 2 * period) - (error < -2 * period);

	process.session->rounding_error -= correction * period;
	return (unsigned)((int)periods + correction);
}

unsigned thread_count_periods(unsigned periods)
{
	thread.accounted += (int64_t)(periods * process.session->period);
	if (!thread.has_sample)
		periods = correct_rounding(periods);
	thread.has_sample = true;
	return periods;
}
