/* SPDX-License-Identifier: 0BSD */
/*
 * A session is the memory that prof-record shares with every process that it samples. It needs no
 * descriptor in those processes, and it keeps their samples when they are killed.
 *
 * Samples go through a few ring buffers. A thread locks any free ring, appends one sample and
 * unlocks it. The recorder empties the rings every few milliseconds, or at once on request.
 */
#ifndef PROF_RUNTIME_SESSION_H
#define PROF_RUNTIME_SESSION_H
#include <linux/futex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* Change it with the layout of anything here. */
#define SESSION_VERSION 1

#define SESSION_MAX_RINGS 64
#define RING_SIZE ((uint64_t)2 << 20)
#define SAMPLE_MAX_STACK ((uint64_t)512 << 10)
#define SAMPLE_REGISTERS 32
#define NANOSECONDS 1000000000

struct raw_sample {
	uint32_t stack_size; /* of the copy that follows; a multiple of 8 */
	uint32_t periods;    /* how many periods of CPU time it stands for */
	uint32_t pid, tid;
	/* It is new after a fork, an exec or a dlclose, when earlier mappings no longer hold. */
	uint64_t address_space;
	uint64_t session_address; /* where the process has the session mapped */
	char thread_name[16];
	uint64_t pc;
	uint64_t registers[SAMPLE_REGISTERS]; /* by DWARF number */
};

/* What has kept some process from being sampled, as far as that can be seen. */
enum obstacle {
	OBSTACLE_NO_ACCESS = 1, /* a new program could not open the session */
	OBSTACLE_NO_TIMER = 2,
	OBSTACLE_PENDING_SIGNAL = 4,
	OBSTACLE_LOCKED_MEMORY = 8,
	OBSTACLE_HIDDEN_MAPPINGS = 16,
};

/* `head` and `tail` count the bytes ever written and read. */
struct ring {
	alignas(64) _Atomic uint32_t writer; /* the thread that has locked it, or 0 */
	_Atomic uint64_t head, tail;
};

struct session {
	uint32_t version;
	uint64_t period, tick; /* in nanoseconds; the kernel looks at timers once in each tick */
	_Atomic bool closed;   /* the recorder has finished */
	_Atomic bool stalled;  /* it did not answer a request, so nobody waits for it now */
	/* Futexes. The recorder reads `requests`, empties the rings, and copies it to `served`. */
	_Atomic uint32_t requests, served;
	_Atomic uint64_t address_spaces; /* the last number that was given out */
	/* The CPU time of the threads that have ended, less what their samples stand for. */
	_Atomic int64_t rounding_error;
	_Atomic unsigned obstacles;
	struct ring rings[SESSION_MAX_RINGS];
	alignas(64) char data[][RING_SIZE]; /* as many as the file has room for */
};

/*
 * Where a sample goes when a ring's count of bytes is @position. It never wraps around: if the
 * largest sample would not fit before the end of the ring, it goes to the start.
 */
static inline uint64_t ring_sample_position(uint64_t position)
{
	uint64_t left = RING_SIZE - position % RING_SIZE;

	return left < sizeof(struct raw_sample) + SAMPLE_MAX_STACK ? position + left : position;
}

static inline long futex_wait(_Atomic uint32_t *word, uint32_t value, long nanoseconds)
{
	return syscall(SYS_futex, word, FUTEX_WAIT, value, &(struct timespec){ 0, nanoseconds });
}

static inline void futex_wake(_Atomic uint32_t *word)
{
	syscall(SYS_futex, word, FUTEX_WAKE, INT32_MAX);
}

#endif
