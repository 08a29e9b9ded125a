/* SPDX-License-Identifier: 0BSD */
/*
 * Sharing the signal with the program. The kernel has our handler for it, and our signal stack, and
 * does not block it. The program is shown its own action, stack and mask, and its handler gets
 * every such signal that did not come from our timers.
 */
#include <errno.h>
#include <sys/auxv.h>

#include "sampler.h"

/* The kernel's set of signals is the first word of a sigset_t. */
#define KERNEL_SET_SIZE 8
#define SIGNAL_BIT(number) ((uint64_t)1 << ((number)-1))
/* What our handler needs besides the kernel's signal frame. */
#define HANDLER_STACK_SIZE 1024
/* The size of that frame where the kernel does not say. */
#define USUAL_SIGNAL_FRAME 5120

/* ThreadSanitizer would put off a handler that was installed under the usual name. */
int libc_sigaction(int number, const struct sigaction *action,
		   struct sigaction *old) __asm__("__sigaction");

static struct sigaction program_action;
/* The other signals whose sa_mask we have changed, by adding or removing ours. */
static _Atomic uint64_t changed_masks;
static size_t smallest_stack;

static uint64_t *bits_of(const sigset_t *set)
{
	return (uint64_t *)set;
}

static bool has_signal(const sigset_t *set)
{
	return *bits_of(set) & SIGNAL_BIT(SAMPLE_SIGNAL);
}

static void set_signal(sigset_t *set, bool present)
{
	*bits_of(set) &= ~SIGNAL_BIT(SAMPLE_SIGNAL);
	*bits_of(set) |= present ? SIGNAL_BIT(SAMPLE_SIGNAL) : 0;
}

static bool has_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

bool signals_block(bool block)
{
	uint64_t set = SIGNAL_BIT(SAMPLE_SIGNAL), old = 0;

	syscall(SYS_rt_sigprocmask, block ? SIG_BLOCK : SIG_UNBLOCK, &set, &old, KERNEL_SET_SIZE);
	return old & set;
}

/*
 * The program has blocked the signal, and now one of its own has come. Block it in earnest and send
 * it again, so that it is pending as the program expects. The thread is not sampled until the
 * program unblocks it.
 */
static void defer_signal(siginfo_t *info, ucontext_t *context)
{
	long pid = syscall(SYS_getpid);

	thread.paused = true;
	thread_run_timer(false);
	set_signal(&context->uc_sigmask, true);
	if (info->si_code == SI_TKILL)
		syscall(SYS_rt_tgsigqueueinfo, pid, syscall(SYS_gettid), SAMPLE_SIGNAL, info);
	else if (syscall(SYS_rt_sigqueueinfo, pid, SAMPLE_SIGNAL, info) < 0)
		syscall(SYS_kill, pid, SAMPLE_SIGNAL);
}

static void call_program_handler(siginfo_t *info, ucontext_t *context)
{
	void (*handler)(int, siginfo_t *, void *) = program_action.sa_sigaction;
	uint64_t mask = *bits_of(&context->uc_sigmask) | *bits_of(&program_action.sa_mask) |
			SIGNAL_BIT(SAMPLE_SIGNAL);

	if ((unsigned)program_action.sa_flags & SA_RESETHAND)
		program_action.sa_handler = SIG_DFL;
	syscall(SYS_rt_sigprocmask, SIG_SETMASK, &mask, NULL, KERNEL_SET_SIZE);
	/* Like the kernel, pass all three arguments to either kind of handler. */
	handler(SAMPLE_SIGNAL, info, context);
}

static void on_signal(int number, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	(void)number;
	if (info->si_code == SI_TIMER && info->si_value.sival_ptr == &process)
		sample_take(context, 1 + (unsigned)info->si_overrun);
	/* A paused thread gets the signal only in a call such as sigsuspend(), which asks for it.
	 */
	else if (thread.blocks_signal && !thread.paused)
		defer_signal(info, context);
	else if (has_handler(&program_action))
		call_program_handler(info, context);
	errno = saved_errno;
}

static void install_handler(struct sigaction *old)
{
	bool restarts = !has_handler(&program_action) || program_action.sa_flags & SA_RESTART;
	struct sigaction ours = { .sa_sigaction = on_signal,
				  .sa_flags =
					  SA_SIGINFO | SA_ONSTACK | (restarts ? SA_RESTART : 0) };

	/* This blocks even the signal that cancels a thread, which sigfillset() would leave out. */
	*bits_of(&ours.sa_mask) = UINT64_MAX;
	libc_sigaction(SAMPLE_SIGNAL, &ours, old);
}

void signals_init(void)
{
	size_t frame = getauxval(AT_MINSIGSTKSZ);

	smallest_stack = (frame ? frame : USUAL_SIGNAL_FRAME) + HANDLER_STACK_SIZE;
	install_handler(&program_action);
}

void signals_enter_thread(bool blocks_signal)
{
	thread.program_stack.ss_flags = SS_DISABLE;
	syscall(SYS_sigaltstack, NULL, &thread.program_stack);
	if (thread.program_stack.ss_flags & SS_DISABLE)
		syscall(SYS_sigaltstack, &thread.signal_stack, NULL);
	thread.blocks_signal = signals_block(true) || blocks_signal;
	signals_block(false);
}

void signals_leave_thread(void)
{
	stack_t current;

	signals_block(true);
	if (!syscall(SYS_sigaltstack, NULL, &current) && current.ss_sp == thread.signal_stack.ss_sp)
		syscall(SYS_sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, NULL);
}

static int swap_program_action(const struct sigaction *action, struct sigaction *old)
{
	struct sigaction previous = program_action;

	if (action && process_is_sampled()) {
		bool was_blocked = signals_block(true);

		program_action = *action;
		install_handler(NULL);
		signals_block(was_blocked);
	}
	if (old)
		*old = previous;
	return 0;
}

/*
 * Other handlers are sampled, whatever their masks say. The exception is a handler on a signal
 * stack, which may have no room for a second signal frame.
 */
WRAPPER int sigaction(int number, const struct sigaction *action, struct sigaction *old)
{
	if (!process.session || number < 1 || number > 64)
		return next()->sigaction(number, action, old);
	if (number == SAMPLE_SIGNAL)
		return swap_program_action(action, old);

	bool was_changed = changed_masks & SIGNAL_BIT(number), changes = false;
	struct sigaction ours;

	if (action) {
		ours = *action;
		if (has_handler(action))
			set_signal(&ours.sa_mask, action->sa_flags & SA_ONSTACK);
		changes = has_signal(&ours.sa_mask) != has_signal(&action->sa_mask);
	}
	if (next()->sigaction(number, action ? &ours : NULL, old) < 0)
		return -1;
	if (old && was_changed)
		set_signal(&old->sa_mask, !has_signal(&old->sa_mask));
	if (action && changes != was_changed && process_is_sampled())
		changed_masks ^= SIGNAL_BIT(number);
	return 0;
}

/* signal() with the meaning that @flags give it. @original is the C library's. */
static sighandler_t set_handler(int number, sighandler_t handler, unsigned flags,
				sighandler_t (*original)(int, sighandler_t))
{
	struct sigaction old;

	if (number != SAMPLE_SIGNAL || !process.session) {
		if (number >= 1 && number <= 64 && changed_masks & SIGNAL_BIT(number))
			changed_masks ^= SIGNAL_BIT(number);
		return original(number, handler);
	}
	swap_program_action(&(struct sigaction){ .sa_handler = handler, .sa_flags = (int)flags },
			    &old);
	return old.sa_handler;
}

WRAPPER sighandler_t signal(int number, sighandler_t handler)
{
	return set_handler(number, handler, SA_RESTART, next()->signal);
}

/* This is what signal() is in a program that was compiled as strict ISO C. */
WRAPPER sighandler_t __sysv_signal(int number, sighandler_t handler)
{
	return set_handler(number, handler, SA_RESETHAND | SA_NODEFER, next()->sysv_signal);
}

WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	if (!thread.signal_stack.ss_sp)
		return next()->pthread_sigmask(how, set, old);

	bool blocked = thread.blocks_signal, blocks = blocked;
	sigset_t ours;

	if (set && how >= SIG_BLOCK && how <= SIG_SETMASK) {
		ours = *set;
		if (how == SIG_SETMASK || has_signal(set))
			blocks = how != SIG_UNBLOCK && has_signal(set);
		if (how != SIG_UNBLOCK)
			set_signal(&ours, blocks && thread.paused);
		set = &ours;
	}
	/* This comes first, because a pending signal is delivered as soon as it is unblocked. */
	if (blocks != blocked && process_is_sampled()) {
		thread.blocks_signal = blocks;
		if (thread.paused)
			thread_run_timer(true);
		thread.paused = false;
	}

	int failure = next()->pthread_sigmask(how, set, old);

	if (old && !failure)
		set_signal(old, blocked);
	return failure;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	int failure = pthread_sigmask(how, set, old);

	if (failure)
		errno = failure;
	return failure ? -1 : 0;
}

/* The program's signal stack serves us too, unless it is too small to take a signal at all. */
WRAPPER int sigaltstack(const stack_t *stack, stack_t *old)
{
	if (!thread.signal_stack.ss_sp)
		return next()->sigaltstack(stack, old);

	stack_t previous;
	bool was_blocked = signals_block(true);
	int result = next()->sigaltstack(stack, &previous);

	if (!result && previous.ss_sp == thread.signal_stack.ss_sp)
		previous = thread.program_stack;
	if (!result && stack) {
		thread.program_stack = *stack;
		if (stack->ss_flags & SS_DISABLE || stack->ss_size < smallest_stack)
			syscall(SYS_sigaltstack, &thread.signal_stack, NULL);
	}
	if (!result && old)
		*old = previous;
	signals_block(was_blocked);
	return result;
}
