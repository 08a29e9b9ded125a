/* SPDX-License-Identifier: 0BSD */
#include "thread_life.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include "signals.h"
#include "timer.h"

/* It is large because the program's own SA_ONSTACK handlers may run on it. Little is touched. */
#define SIGNAL_STACK_SIZE ((size_t)256 << 10)
/* The C library's frames above a thread's start routine are smaller than this. */
#define OUTER_FRAMES_SIZE 1024
/* How far the main stack is taken to reach if it has no limit. */
#define LARGEST_MAIN_STACK ((rlim_t)1 << 30)

/* Its destructor runs however a thread ends. */
static pthread_key_t exit_key;

static void *map_signal_stack(void)
{
	void *stack = mmap(nullptr, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK | MAP_NORESERVE, -1, 0);

	return stack == MAP_FAILED ? nullptr : stack;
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
	thread_delete_timer();
	signals_leave_thread();
	munmap(thread.signal_stack.ss_sp, SIGNAL_STACK_SIZE);
	thread.signal_stack.ss_sp = nullptr;
}

void threads_init(uintptr_t stack_high)
{
	void *signal_stack = map_signal_stack();
	struct rlimit limit = {};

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

/* Null if the new thread is not to be sampled. */
static struct launch *prepare_launch(struct launch wanted)
{
	struct launch *launch = process_is_sampled() ? map_signal_stack() : nullptr;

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
