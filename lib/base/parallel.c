#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/mem.h"

struct work {
	void (*job)(void *context, unsigned worker, size_t index);
	void *context;
	size_t n;
	atomic_size_t next_index;
	atomic_uint next_worker;
	cpu_set_t allowed;
};

unsigned parallel_processors(void)
{
	cpu_set_t set;

	return sched_getaffinity(0, sizeof(set), &set) < 0 ? 1 : (unsigned)CPU_COUNT(&set);
}

static void *work_through(void *argument)
{
	struct work *work = argument;
	unsigned worker = work->next_worker++;

	for (size_t index; (index = work->next_index++) < work->n;)
		work->job(work->context, worker, index);
	return NULL;
}

static void *start_working(void *argument)
{
	struct work *work = argument;

	sched_setaffinity(0, sizeof(work->allowed), &work->allowed);
	return work_through(work);
}

/* Left alone, a new thread can share its parent's processor for much of a short job. */
static void start_elsewhere(struct work *work, pthread_attr_t *attributes)
{
	sched_getaffinity(0, sizeof(work->allowed), &work->allowed);

	cpu_set_t others = work->allowed;

	CPU_CLR((size_t)sched_getcpu(), &others);
	pthread_attr_init(attributes);
	if (CPU_COUNT(&others))
		pthread_attr_setaffinity_np(attributes, sizeof(others), &others);
}

void parallel_for(size_t n, unsigned workers,
		  void (*job)(void *context, unsigned worker, size_t index), void *context)
{
	struct work work = { .job = job, .context = context, .n = n };
	pthread_t *threads = mem_zero(workers, sizeof(*threads));
	pthread_attr_t attributes;
	size_t started = 0;

	start_elsewhere(&work, &attributes);

	/* A thread that cannot start leaves its share to the others. */
	while (started + 1 < MIN(n, workers) &&
	       !pthread_create(&threads[started], &attributes, start_working, &work))
		started++;
	work_through(&work);
	while (started)
		pthread_join(threads[--started], NULL);
	pthread_attr_destroy(&attributes);
	free(threads);
}
