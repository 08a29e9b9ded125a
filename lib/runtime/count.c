/* SPDX-License-Identifier: 0BSD */
/*
 * The hook, and the life of its counters.
 *
 * A site gets a number when it first runs. One sparse map takes a return address to that number,
 * and each thread counts in a dense array of its own. Both are reserved at their greatest size and
 * get pages as they are touched, so nothing ever moves. The hook can run in a signal handler, in
 * malloc() or before any constructor, so it takes no lock and uses no heap.
 */
#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime.h"

enum {
	SITE_SPACING = 2,  /* no two return addresses are closer */
	CODE_PER_SITE = 4, /* nor are they this close on average */
	STRAY = 0,	   /* the number that stands for all sites outside the module */
	MAX_EARLY = 1 << 16,
	CONSTRUCT_FIRST = 101, /* and destruct last */
};

/* Two words where the machine cannot add to 64 bits in one step. */
struct run_counter {
	_Atomic unsigned long low;
#if __SIZEOF_LONG__ < 8
	_Atomic unsigned long high;
#endif
};

/* They outlive their thread, and a later thread takes them over and adds to them. */
struct thread_counters {
	struct thread_counters *next;
	atomic_uint taken;
	struct run_counter counters[]; /* by number */
};

static _Atomic(void *) numbers; /* atomic_uint by offset / SITE_SPACING; 0 until the site runs */
static _Atomic(void *) offsets; /* atomic_size_t by number */
static atomic_size_t code_size; /* 0 until those two exist */
static atomic_uint last_number;
static _Atomic(struct thread_counters *) all_threads;
static atomic_bool out_of_memory;

static pthread_key_t thread_key;
static atomic_bool have_key;
static pid_t process;
static bool forked;

static _Thread_local struct thread_counters *own_counters
	__attribute__((tls_model("initial-exec")));

/*
 * An ifunc resolver may run before there is thread-local storage or a working libc. So the first
 * runs, up to the constructor, are only noted, and are counted at exit.
 */
static atomic_size_t early_offsets[MAX_EARLY];
static atomic_uint early_runs;
static atomic_bool started;

/* Only this thread writes the counter, but a signal handler could interrupt a load and a store. */
static inline void increment(struct run_counter *counter)
{
#if __SIZEOF_LONG__ < 8
	if (atomic_fetch_add_explicit(&counter->low, 1, memory_order_relaxed) == ~0UL)
		counter->high++;
#elif defined(__x86_64__)
	__asm__("addq $1, %0" : "+m"(*counter) : : "cc");
#else
	atomic_fetch_add_explicit(&counter->low, 1, memory_order_relaxed);
#endif
}

static uint64_t value_of(struct run_counter *counter)
{
#if __SIZEOF_LONG__ < 8
	return (uint64_t)counter->high << 32 | counter->low;
#else
	return counter->low;
#endif
}

static size_t max_sites(void)
{
	return prof_bb_code_size() / CODE_PER_SITE;
}

/* How many numbers are in use, with STRAY. */
static size_t sites_so_far(void)
{
	size_t n = last_number + 1;

	return n < max_sites() ? n : max_sites();
}

static void *reserve(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, size, MADV_NOHUGEPAGE);
	return memory;
}

static bool reserve_once(_Atomic(void *) *table, size_t size)
{
	void *none = NULL, *memory = *table ? NULL : reserve(size);

	if (memory && !atomic_compare_exchange_strong(table, &none, memory))
		munmap(memory, size);
	return *table;
}

static struct thread_counters *take_counters(void)
{
	struct thread_counters *thread;

	for (thread = all_threads; thread; thread = thread->next) {
		if (!thread->taken && !atomic_exchange(&thread->taken, true))
			return thread;
	}
	thread = reserve(sizeof(*thread) + max_sites() * sizeof(struct run_counter));
	if (!thread)
		return NULL;
	thread->taken = true;
	while (!atomic_compare_exchange_weak(&all_threads, &thread->next, thread))
		;
	return thread;
}

static bool enter_thread(void)
{
	size_t size = prof_bb_code_size();
	int saved_errno = errno;

	if (reserve_once(&numbers, (size / SITE_SPACING + 1) * sizeof(atomic_uint)) &&
	    reserve_once(&offsets, max_sites() * sizeof(atomic_size_t))) {
		code_size = size;
		own_counters = take_counters();
	}
	if (own_counters && have_key)
		pthread_setspecific(thread_key, own_counters);
	errno = saved_errno;
	return own_counters;
}

/* Runs when a thread ends. If counted code runs after this, the thread takes counters again. */
static void leave_thread(void *thread)
{
	own_counters = NULL;
	((struct thread_counters *)thread)->taken = false;
}

static inline atomic_uint *number_entry(size_t offset)
{
	return (atomic_uint *)atomic_load_explicit(&numbers, memory_order_relaxed) +
	       offset / SITE_SPACING;
}

/* Of two threads that race to number a site, one wins. The other's number is never counted. */
static unsigned number_of(size_t offset)
{
	atomic_uint *entry = number_entry(offset);
	unsigned known = *entry;

	if (known)
		return known;

	unsigned fresh = ++last_number;

	if (fresh >= max_sites()) {
		out_of_memory = true;
		return STRAY;
	}
	((atomic_size_t *)offsets)[fresh] = offset;
	return atomic_compare_exchange_strong(entry, &known, fresh) ? fresh : known;
}

static __attribute__((noinline)) void count_now(size_t offset)
{
	if (out_of_memory)
		return;
	if (own_counters || enter_thread())
		increment(&own_counters->counters[offset < code_size ? number_of(offset) : STRAY]);
	else
		out_of_memory = true;
}

static __attribute__((noinline, cold)) void count_slowly(size_t offset)
{
	unsigned run = started || code_size ? MAX_EARLY : early_runs++;

	if (run < MAX_EARLY)
		early_offsets[run] = offset;
	else
		count_now(offset);
}

/* Aligned so that the usual path is fetched in one piece. */
__attribute__((aligned(64))) void prof_bb_hook(void)
{
	size_t offset = (uintptr_t)__builtin_extract_return_addr(__builtin_return_address(0)) -
			(uintptr_t)prof_bb_module;

	if (offset < atomic_load_explicit(&code_size, memory_order_acquire)) {
		struct thread_counters *thread = own_counters;
		unsigned number = atomic_load_explicit(number_entry(offset), memory_order_relaxed);

		if (thread && number) {
			increment(&thread->counters[number]);
			return;
		}
	}
	count_slowly(offset);
}

/* After fork(), the child starts from zero. Only the thread that forked exists in it. */
static void enter_child(void)
{
	size_t n = sites_so_far();

	for (struct thread_counters *thread = all_threads; thread; thread = thread->next) {
		memset(thread->counters, 0, n * sizeof(struct run_counter));
		thread->taken = thread == own_counters;
	}
	early_runs = 0;
	process = getpid();
	forked = true;
}

static __attribute__((constructor(CONSTRUCT_FIRST))) void start(void)
{
	process = getpid();
	have_key = !pthread_key_create(&thread_key, leave_thread);
	pthread_atfork(NULL, NULL, enter_child);
	started = true;
}

/* Other threads may still be counting, so the counters stay where they are. */
static __attribute__((destructor(CONSTRUCT_FIRST))) void finish(void)
{
	if (process != getpid()) {
		prof_bb_complain("no counts written: this process was not made by fork()");
		return;
	}
	/* After dlclose(), leave_thread() is no longer there to be called. */
	if (have_key)
		pthread_key_delete(thread_key);
	have_key = false;
	for (unsigned run = 0; run < early_runs && run < MAX_EARLY; run++) {
		if (early_offsets[run])
			count_now(early_offsets[run]);
	}

	size_t n = sites_so_far();
	struct prof_bb_site *sites = out_of_memory ? NULL : calloc(n, sizeof(*sites));

	if (!sites) {
		prof_bb_complain("no counts written: out of memory");
		return;
	}
	for (struct thread_counters *thread = all_threads; thread; thread = thread->next) {
		for (size_t i = 0; i < n; i++)
			sites[i].runs += value_of(&thread->counters[i]);
	}
	for (size_t i = 1; i < n; i++)
		sites[i].offset = ((atomic_size_t *)offsets)[i];
	prof_bb_write(sites + 1, n - 1, sites[STRAY].runs, forked);
	free(sites);
}
