#include "record/rings.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sched.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>

#define POLL_INTERVAL (NANOSECONDS / 50)
/* More than one, as a thread may be preempted with a ring locked, and deep stacks soon fill one. */
#define RINGS_PER_PROCESSOR 2
#define SPARE_RINGS 2
#define SHORTEST_TICK (NANOSECONDS / 1000)

/* The coarse clocks advance once in each tick. */
static uint64_t tick_length(void)
{
	struct timespec resolution = {};

	clock_getres(CLOCK_MONOTONIC_COARSE, &resolution);
	return (uint64_t)MAX(resolution.tv_nsec, SHORTEST_TICK);
}

uint64_t rings_highest_rate(void)
{
	return (NANOSECONDS + tick_length() / 2) / tick_length();
}

static size_t rings_needed(void)
{
	cpu_set_t allowed;

	if (sched_getaffinity(0, sizeof(allowed), &allowed) < 0)
		return SESSION_MAX_RINGS;
	return (size_t)MIN(RINGS_PER_PROCESSOR * CPU_COUNT(&allowed) + SPARE_RINGS,
			   SESSION_MAX_RINGS);
}

/*
 * The memfd has no path but its link in /proc, which only this user can follow. It is sealed so
 * that no process can shrink it under the others.
 */
static int create_memfd(struct rings *rings)
{
	uint64_t random;

	if (getrandom(&random, sizeof(random), 0) < 0)
		return -1;
	snprintf(rings->name, sizeof(rings->name), "prof-record-%016" PRIx64, random);

	int first = memfd_create(rings->name, MFD_CLOEXEC | MFD_ALLOW_SEALING);

	if (first < 0)
		return -1;
	/* If standard error is closed, a warning must not land in the session. */
	rings->fd = fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(first);
	if (rings->fd < 0 || fchmod(rings->fd, 0600) < 0 ||
	    ftruncate(rings->fd, (off_t)rings->size) < 0)
		return -1;
	return fcntl(rings->fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL);
}

int rings_create(struct rings *rings, uint64_t rate, struct error *err)
{
	struct session *session = MAP_FAILED;

	*rings = (struct rings){ .n_rings = rings_needed(), .fd = -1 };
	rings->size = sizeof(*session) + rings->n_rings * RING_SIZE;
	if (!create_memfd(rings))
		session = mmap(nullptr, rings->size, PROT_READ | PROT_WRITE, MAP_SHARED, rings->fd,
			       0);
	if (session == MAP_FAILED)
		return error_set(err, "cannot make a file of %zu MB in memory for the samples: %s",
				 (rings->size >> 20) + 1,
				 errno == EFBIG ? "ulimit -f is too low" : strerror(errno));
	session->version = SESSION_VERSION;
	session->period = NANOSECONDS / rate;
	session->tick = tick_length();
	rings->session = session;
	return 0;
}

void rings_close(struct rings *rings)
{
	if (rings->session) {
		rings->session->closed = true;
		rings->session->served++;
		futex_wake(&rings->session->served);
		munmap(rings->session, rings->size);
	}
	if (rings->fd >= 0)
		close(rings->fd);
	*rings = (struct rings){ .fd = -1 };
}

char *rings_setting(const struct rings *rings, const char *library)
{
	return mem_printf("%s:/proc/%d/fd/%d:%s", rings->name, getpid(), rings->fd, library);
}

void rings_sleep(const struct rings *rings)
{
	futex_wait(&rings->session->requests, rings->served, POLL_INTERVAL);
}

void rings_wake(const struct rings *rings)
{
	rings->session->requests++;
}

/* The next sample in ring @index, which ends at @head. False if there is none. */
static bool next_sample(struct rings *rings, size_t index, uint64_t head, struct raw_sample *sample,
			struct str *stack)
{
	uint64_t *tail = &rings->tails[index], position = ring_sample_position(*tail);
	const char *bytes = rings->session->data[index] + position % RING_SIZE;

	if (*tail == head)
		return false;
	memcpy(sample, bytes, sizeof(*sample));
	*stack = (struct str){ bytes + sizeof(*sample), sample->stack_size };
	position += sizeof(*sample) + stack->len;

	/* A program with a wild pointer may have written over the ring. */
	bool sound = head - *tail <= RING_SIZE && stack->len <= SAMPLE_MAX_STACK &&
		     head - position < RING_SIZE;

	*tail = sound ? position : head;
	return sound;
}

/* A thread may be killed while it has a ring locked. What it was writing is not published. */
static void unlock_if_abandoned(struct ring *ring)
{
	uint32_t writer = ring->writer;

	if (writer && kill((pid_t)writer, 0) < 0 && errno == ESRCH)
		atomic_compare_exchange_strong(&ring->writer, &writer, 0);
}

int rings_read(struct rings *rings,
	       int (*take)(void *context, const struct raw_sample *sample, struct str stack,
			   struct error *err),
	       void *context, struct error *err)
{
	struct session *session = rings->session;
	uint32_t requests = session->requests;
	struct raw_sample sample;
	struct str stack;

	for (size_t i = 0; i < rings->n_rings; i++) {
		uint64_t head = session->rings[i].head;

		while (next_sample(rings, i, head, &sample, &stack)) {
			if (take(context, &sample, stack, err) < 0)
				return -1;
		}
		session->rings[i].tail = head;
		unlock_if_abandoned(&session->rings[i]);
	}
	session->stalled = false;
	if (requests != rings->served) {
		session->served = rings->served = requests;
		futex_wake(&session->served);
	}
	return 0;
}
