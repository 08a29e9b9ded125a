/* SPDX-License-Identifier: 0BSD */
#include "signals.h"

#include <errno.h>
#include <sys/auxv.h>

#include "sample.h"
#include "timer.h"

/* The kernel's set of signals is the first word of a sigset_t. */
#define KERNEL_SET_SIZE 8
#define SIGNAL_BIT(number) ((uint64_t)1 << ((number) - 1))
#define OUR_BIT SIGNAL_BIT(SAMPLE_SIGNAL)
/* The C library keeps 32 and 33 for itself. */
#define NEVER_BLOCKED (SIGNAL_BIT(SIGKILL) | SIGNAL_BIT(SIGSTOP) | SIGNAL_BIT(32) | SIGNAL_BIT(33))
/* What our handler needs besides the kernel's signal frame. */
#define HANDLER_STACK_SIZE 1024
/* What we leave for one of the program's handlers. */
#define PROGRAM_HANDLER_STACK_SIZE 16384
/* The size of the signal frame where the kernel does not say. */
#define USUAL_SIGNAL_FRAME 5120

/* ThreadSanitizer would put off a handler that was installed under the usual name. */
int libc_sigaction(int number, const struct sigaction *action,
		   struct sigaction *old) __asm__("__sigaction");

static struct sigaction program_action;
/* The other signals whose sa_mask we have changed, by adding or removing ours. */
static _Atomic uint64_t changed_masks;
static size_t smallest_stack; /* that our handler can run on */
/* The program has set a signal stack that may have no room for our frame on top of its own. */
static _Atomic bool has_tight_stack;

static uint64_t *bits_of(const sigset_t *set)
{
	return (uint64_t *)set;
}

static bool has_signal(const sigset_t *set)
{
	return *bits_of(set) & OUR_BIT;
}

static void set_signal(sigset_t *set, bool present)
{
	*bits_of(set) &= ~OUR_BIT;
	*bits_of(set) |= present ? OUR_BIT : 0;
}

static bool has_handler(const struct sigaction *action)
{
	return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

/* Returns the kernel's old mask. */
static uint64_t change_mask(int how, uint64_t set)
{
	uint64_t old = 0;

	syscall(SYS_rt_sigprocmask, how, &set, &old, KERNEL_SET_SIZE);
	return old;
}

bool signals_block(bool block)
{
	return change_mask(block ? SIG_BLOCK : SIG_UNBLOCK, OUR_BIT) & OUR_BIT;
}

/*
 * Whether the program blocks the signal, given the mask that it last @set and the kernel's mask,
 * @actual. siglongjmp(), the return from a handler and Go's raw system calls change the mask behind
 * our back. If they have unblocked any of the other signals, ours is taken to be unblocked too.
 */
static bool program_blocks(uint64_t set, uint64_t actual)
{
	return set & OUR_BIT && !(set & ~actual & ~OUR_BIT & ~NEVER_BLOCKED);
}

bool signals_blocked_by_program(void)
{
	return program_blocks(thread.program_mask, change_mask(SIG_BLOCK, 0));
}

/*
 * The program has blocked the signal, and now one of its own has come. Block it in earnest and send
 * it again, so that it is pending as the program expects. The thread is not sampled until the
 * program unblocks it.
 */
static void defer_signal(siginfo_t *info, ucontext_t *context)
{
	long pid = syscall(SYS_getpid);

	process.session->obstacles |= OBSTACLE_PENDING_SIGNAL;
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
	uint64_t mask =
		*bits_of(&context->uc_sigmask) | *bits_of(&program_action.sa_mask) | OUR_BIT;

	if ((unsigned)program_action.sa_flags & SA_RESETHAND)
		program_action.sa_handler = SIG_DFL;
	change_mask(SIG_SETMASK, mask);
	/* Like the kernel, pass all three arguments to either kind of handler. */
	handler(SAMPLE_SIGNAL, info, context);
}

static bool take_if_ours(const siginfo_t *info, const ucontext_t *context)
{
	bool ours = info->si_code == SI_TIMER && info->si_value.sival_ptr == &process;

	if (ours)
		sample_take(context, 1 + (unsigned)info->si_overrun);
	return ours;
}

/*
 * The timer's signal may be waiting behind the program's. Take it first, because the program's
 * handler may change the context, as Go's does to preempt a thread. If a second signal of the
 * program's is waiting instead, the two merge, as standard signals may.
 */
static void take_waiting_sample(const ucontext_t *context)
{
	const uint64_t set = OUR_BIT;
	siginfo_t info;

	if (syscall(SYS_rt_sigtimedwait, &set, &info, &(struct timespec){}, KERNEL_SET_SIZE) > 0)
		take_if_ours(&info, context);
}

static void pass_to_program(siginfo_t *info, ucontext_t *context)
{
	take_waiting_sample(context);
	/* A paused thread gets the signal only in a call that asks for it, such as sigsuspend(). */
	if (!thread.paused && program_blocks(thread.program_mask, *bits_of(&context->uc_sigmask)))
		defer_signal(info, context);
	else if (has_handler(&program_action))
		call_program_handler(info, context);
}

static void on_signal(int, siginfo_t *info, void *context)
{
	int saved_errno = errno;

	if (!take_if_ours(info, context))
		pass_to_program(info, context);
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
	syscall(SYS_sigaltstack, nullptr, &thread.program_stack);
	if (thread.program_stack.ss_flags & SS_DISABLE)
		syscall(SYS_sigaltstack, &thread.signal_stack, nullptr);
	thread.program_mask = change_mask(SIG_BLOCK, 0) | (blocks_signal ? OUR_BIT : 0);
	signals_block(false);
}

void signals_leave_thread(void)
{
	stack_t current;

	signals_block(true);
	if (!syscall(SYS_sigaltstack, nullptr, &current) &&
	    current.ss_sp == thread.signal_stack.ss_sp)
		syscall(SYS_sigaltstack, &(stack_t){ .ss_flags = SS_DISABLE }, nullptr);
}

static int swap_program_action(const struct sigaction *action, struct sigaction *old)
{
	struct sigaction previous = program_action;

	if (action && process_is_sampled()) {
		bool was_blocked = signals_block(true);

		program_action = *action;
		install_handler(nullptr);
		signals_block(was_blocked);
	}
	if (old)
		*old = previous;
	return 0;
}

/* Other handlers are sampled whatever their masks say, unless they may run on a tight stack. */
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
			set_signal(&ours.sa_mask, action->sa_flags & SA_ONSTACK && has_tight_stack);
		changes = has_signal(&ours.sa_mask) != has_signal(&action->sa_mask);
	}
	if (next()->sigaction(number, action ? &ours : nullptr, old) < 0)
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

static uint64_t mask_after(int how, uint64_t set, uint64_t before)
{
	return how == SIG_BLOCK ? before | set : how == SIG_UNBLOCK ? before & ~set : set;
}

static void set_program_mask(uint64_t mask)
{
	/* The other signals matter only while ours is blocked. That saves most calls a getpid(). */
	if (mask == thread.program_mask || !((mask | thread.program_mask) & OUR_BIT) ||
	    !process_is_sampled())
		return;
	thread.program_mask = mask;
	if (thread.paused && !(mask & OUR_BIT)) {
		thread.paused = false;
		thread_run_timer(true);
	}
}

WRAPPER int pthread_sigmask(int how, const sigset_t *set, sigset_t *old)
{
	if (!thread.signal_stack.ss_sp)
		return next()->pthread_sigmask(how, set, old);

	uint64_t last_set = thread.program_mask, asked = set ? *bits_of(set) : 0;
	sigset_t ours = { { asked } }, before = { {} };

	if (how != SIG_UNBLOCK && !thread.paused)
		set_signal(&ours, false);

	int failure = next()->pthread_sigmask(how, set ? &ours : nullptr, &before);

	if (failure)
		return failure;
	set_signal(&before, program_blocks(last_set, *bits_of(&before)));
	if (old)
		*bits_of(old) = *bits_of(&before);
	if (set)
		set_program_mask(mask_after(how, asked, *bits_of(&before)));
	return 0;
}

WRAPPER int sigprocmask(int how, const sigset_t *set, sigset_t *old)
{
	int failure = pthread_sigmask(how, set, old);

	if (failure)
		errno = failure;
	return failure ? -1 : 0;
}

/* Install the handlers again, so that those which may run on a tight stack block our signal. */
static void note_tight_stack(void)
{
	struct sigaction action;

	if (atomic_exchange(&has_tight_stack, true))
		return;
	for (int number = 1; number <= SIGRTMAX; number++) {
		if (!sigaction(number, nullptr, &action) && action.sa_flags & SA_ONSTACK)
			sigaction(number, &action, nullptr);
	}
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
			syscall(SYS_sigaltstack, &thread.signal_stack, nullptr);
		else if (stack->ss_size < 2 * smallest_stack + PROGRAM_HANDLER_STACK_SIZE)
			note_tight_stack();
	}
	if (!result && old)
		*old = previous;
	signals_block(was_blocked);
	return result;
}
