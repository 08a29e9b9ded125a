/* SPDX-License-Identifier: 0BSD */
/* Giving each thread a timer and a signal stack, and taking them back when it ends. */
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "sampler.h"

/* It is large because the program's own SA_ONSTACK handlers may run on it. Little is touched. */
#define SIGNAL_STACK_SIZE ((size_t)256 << 10)
/* The C library's frames above a thread's start routine are smaller than this. */
#define OUTER_FRAMES_SIZE 1024
/* How far the main stack is taken to reach if it has no limit. */
#define LARGEST_MAIN_STACK ((rlim_t)1 << 30)

THREAD_LOCAL struct thread thread;

/* Its destructor runs however a thread ends. */
static pthread_key_t exit_key;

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
	struct itimerspec times = { 0 };

	if (!thread.has_timer)
		return;
	if (running) {
		thread.accounted = cpu_time();

		uint64_t random = (uint64_t)thread.accounted * 0x9e3779b97f4a7c15 >> 32;
		uint64_t first = random % session->period / session->tick * session->tick + 1;

		times = (struct itimerspec){ timespec_of(session->period), timespec_of(first) };
	}
	syscall(SYS_timer_settime, thread.timer, 0, &times, NULL);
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

static void *map_signal_stack(void)
{
	void *stack = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);

	return stack == MAP_FAILED ? NULL : stack;
}

static void enter_thread(void *signal_stack, bool blocks_signal)
{
	thread.signal_stack = (stack_t){ .ss_sp = signal_stack, .ss_size = SIGNAL_STACK_SIZE };
	signals_enter_thread(blocks_signal);
	pthread_setspecific(exit_key, &thread);
	thread_start_timer();
}

/* The value is set again for some rounds, so that the program's own destructors come first. */
static void leave_thread(void *value)
{
	if (++thread.exit_rounds < PTHREAD_DESTRUCTOR_ITERATIONS - 1) {
		pthread_setspecific(exit_key, value);
		return;
	}
	if (thread.has_timer && process_is_sampled()) {
		syscall(SYS_timer_delete, thread.timer);
		thread_settle();
	}
	thread.has_timer = false;
	signals_leave_thread();
	munmap(thread.signal_stack.ss_sp, SIGNAL_STACK_SIZE);
	thread.signal_stack.ss_sp = NULL;
}

void threads_init(uintptr_t stack_high)
{
	void *signal_stack = map_signal_stack();
	struct rlimit limit = { 0 };

	getrlimit(RLIMIT_STACK, &limit);
	thread.stack_high = stack_high;
	thread.stack_low = stack_high - (limit.rlim_cur < LARGEST_MAIN_STACK ? limit.rlim_cur
									     : LARGEST_MAIN_STACK);
	pthread_key_create(&exit_key, leave_thread);
	if (signal_stack)
		enter_thread(signal_stack, false);
}

/* What a new thread is told. It lies at the bottom of the thread's signal stack. */
struct launch {
	void *(*posix_routine)(void *);
	thrd_start_t c11_routine;
	void *argument;
	bool blocks_signal;
};

/* NULL if the new thread is not to be sampled. */
static struct launch *prepare_launch(struct launch wanted)
{
	struct launch *launch = process_is_sampled() ? map_signal_stack() : NULL;

	if (launch) {
		*launch = wanted;
		launch->blocks_signal = signals_blocked_by_program();
	}
	return launch;
}

static void find_stack(void)
{
	uintptr_t high = (uintptr_t)__builtin_frame_address(0) + OUTER_FRAMES_SIZE;
	pthread_attr_t attributes;
	void *low;
	size_t size;

	if (pthread_getattr_np(pthread_self(), &attributes))
		return;
	pthread_attr_getstack(&attributes, &low, &size);
	pthread_attr_destroy(&attributes);
	thread.stack_low = (uintptr_t)low;
	thread.stack_high = high < thread.stack_low + size ? high : thread.stack_low + size;
}

static struct launch arrive(struct launch *stored)
{
	struct launch launch = *stored;

	find_stack();
	enter_thread(stored, launch.blocks_signal);
	errno = 0;
	return launch;
}

static void *start_posix_thread(void *stored)
{
	struct launch launch = arrive(stored);

	return launch.posix_routine(launch.argument);
}

static int start_c11_thread(void *stored)
{
	struct launch launch = arrive(stored);

	return launch.c11_routine(launch.argument);
}

WRAPPER int pthread_create(pthread_t *id, const pthread_attr_t *attributes,
			   void *(*routine)(void *), void *argument)
{
	struct launch *launch =
		prepare_launch((struct launch){ .posix_routine = routine, .argument = argument });

	if (!launch)
		return next()->pthread_create(id, attributes, routine, argument);

	int failure = next()->pthread_create(id, attributes, start_posix_thread, launch);

	if (failure)
		munmap(launch, SIGNAL_STACK_SIZE);
	return failure;
}

WRAPPER int thrd_create(thrd_t *id, thrd_start_t routine, void *argument)
{
	struct launch *launch =
		prepare_launch((struct launch){ .c11_routine = routine, .argument = argument });

	if (!launch)
		return next()->thrd_create(id, routine, argument);

	int result = next()->thrd_create(id, start_c11_thread, launch);

	if (result != thrd_success)
		munmap(launch, SIGNAL_STACK_SIZE);
	return result;
}
