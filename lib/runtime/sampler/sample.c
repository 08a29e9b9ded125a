/* SPDX-License-Identifier: 0BSD */
#include "sample.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/uio.h>

#include "timer.h"

#define LONGEST_WAIT (NANOSECONDS / 2)
/* Such a stack is usually in the heap, so this much is copied at every sample. */
#define COROUTINE_STACK (SAMPLE_MAX_STACK / 2)

/* Returns the stack pointer. */
static uintptr_t copy_registers(struct raw_sample *sample, const mcontext_t *context)
{
#if defined(__x86_64__)
	static const uint8_t order[] = { REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
					 REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
					 REG_R12, REG_R13, REG_R14, REG_R15 };

	for (size_t i = 0; i < sizeof(order); i++)
		sample->registers[i] = (uint64_t)context->gregs[order[i]];
	sample->pc = (uint64_t)context->gregs[REG_RIP];
	return (uintptr_t)context->gregs[REG_RSP];
#elif defined(__aarch64__)
	for (size_t i = 0; i < 31; i++)
		sample->registers[i] = context->regs[i];
	sample->pc = context->pc;
	return sample->registers[31] = context->sp;
#else
	(void)sample, (void)context; /* prof-record refuses to run on other machines */
	return 0;
#endif
}

/* Not memcpy(), which AddressSanitizer replaces with one that objects to reading whole frames. */
static void copy_words(uint64_t *to, const uint64_t *from, size_t size)
{
	typedef uint64_t block [[gnu::vector_size(16), gnu::aligned(1), gnu::may_alias]];
	size_t words = size / 8;

	for (; words >= 2; words -= 2, to += 2, from += 2) {
		*(block *)to = *(const block *)from;
		__asm__("" : "+r"(to)); /* or the compiler turns the loop back into memcpy() */
	}
	if (words)
		*to = *from;
}

/* Copy the stack from @sp upward, and return the size of the copy. */
static size_t copy_stack(void *to, uintptr_t sp)
{
	void *from = (void *)sp; /* NOLINT(performance-no-int-to-ptr) */

	if (sp >= thread.stack_low && sp < thread.stack_high) {
		size_t size = (thread.stack_high - sp) / 8 * 8;

		size = size < SAMPLE_MAX_STACK ? size : SAMPLE_MAX_STACK;
		copy_words(to, from, size);
		return size;
	}

	/* The end of a coroutine's stack is not known. The kernel stops where the memory does. */
	struct iovec local = { to, COROUTINE_STACK }, remote = { from, COROUTINE_STACK };
	long size = syscall(SYS_process_vm_readv, process.pid, &local, 1L, &remote, 1L, 0L);

	return size > 0 ? (size_t)size / 8 * 8 : 0;
}

static uint32_t wake_recorder(void)
{
	uint32_t request = ++process.session->requests;

	futex_wake(&process.session->requests);
	return request;
}

static void recorder_wait(void)
{
	struct session *session = process.session;
	uint32_t request = wake_recorder(), served;

	while ((int32_t)((served = session->served) - request) < 0 && !session->stalled &&
	       !session->closed) {
		if (futex_wait(&session->served, served, LONGEST_WAIT) < 0 && errno != EAGAIN &&
		    errno != EINTR)
			session->stalled = true;
	}
}

static bool has_room(const struct ring *ring)
{
	return ring_sample_position(ring->head) + sizeof(struct raw_sample) + SAMPLE_MAX_STACK <=
	       ring->tail + RING_SIZE;
}

/* Lock a ring that has room for any sample. Null if there is none. */
static struct ring *lock_ring(void)
{
	for (size_t i = 0; i < process.n_rings; i++) {
		struct ring *ring = &process.session->rings[i];
		uint32_t nobody = 0;

		if (!atomic_compare_exchange_strong(&ring->writer, &nobody, thread.tid))
			continue;
		if (has_room(ring))
			return ring;
		ring->writer = 0;
	}
	return nullptr;
}

static void append_sample(struct ring *ring, uint64_t address_space, const ucontext_t *context,
			  unsigned periods)
{
	uint64_t position = ring_sample_position(ring->head);
	char *data = process.session->data[ring - process.session->rings];
	struct raw_sample *sample = (struct raw_sample *)(data + position % RING_SIZE);

	sample->periods = periods;
	sample->pid = thread.pid;
	sample->tid = thread.tid;
	sample->address_space = address_space;
	sample->session_address = (uintptr_t)process.session;
	syscall(SYS_prctl, PR_GET_NAME, sample->thread_name);

	size_t size = copy_stack(sample + 1, copy_registers(sample, &context->uc_mcontext));

	sample->stack_size = (uint32_t)size;
	ring->head = position + sizeof(*sample) + size;
}

/* The digits at *@text, which is moved to the next number. */
static uint32_t next_id(const char **text)
{
	uint32_t number = 0;

	for (; **text >= '0' && **text <= '9'; ++*text)
		number = 10 * number + (uint32_t)(**text - '0');
	while (**text && (**text < '0' || **text > '9'))
		++*text;
	return number;
}

/* Find the thread's ids in /proc, where the recorder looks. In a PID namespace they differ. */
static void find_ids(void)
{
	char link[32] = ""; /* PID/task/TID */
	const char *text = link;

	syscall(SYS_readlinkat, AT_FDCWD, "/proc/thread-self", link, sizeof(link) - 1);
	thread.pid = *link ? next_id(&text) : (uint32_t)process.pid;
	thread.tid = *link ? next_id(&text) : (uint32_t)syscall(SYS_gettid);
}

/* Returns the ring that the sample went to, or null if it had to be dropped. */
static const struct ring *store_sample(uint64_t address_space, const ucontext_t *context,
				       unsigned periods)
{
	process.sampling++;

	struct ring *ring = lock_ring();

	if (!ring && process.n_rings) {
		recorder_wait();
		ring = lock_ring();
	}
	if (ring) {
		append_sample(ring, address_space, context, periods);
		ring->writer = 0;
	}
	process.sampling--;
	return ring;
}

void sample_take(const ucontext_t *context, unsigned periods)
{
	if (process.session->closed) {
		thread_run_timer(false);
		return;
	}
	if (!thread.tid)
		find_ids();

	uint64_t address_space = process.address_space;
	const struct ring *ring =
		store_sample(address_space, context, thread_count_periods(periods));

	if (!ring)
		return;
	process.has_unread = true;
	/* The recorder must read the mappings before they change, or the process is killed. */
	if (atomic_exchange(&process.known_space, address_space) != address_space ||
	    process.unloading)
		recorder_wait();
	else if (ring->head - ring->tail > RING_SIZE / 2)
		wake_recorder();
}

void samples_wait_until_read(void)
{
	int saved_errno = errno;

	if (atomic_exchange(&process.has_unread, false))
		recorder_wait();
	errno = saved_errno;
}

void samples_flush(void)
{
	if (!process_is_sampled())
		return;
	thread_settle();
	samples_wait_until_read();
}
