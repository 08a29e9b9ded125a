#include "base/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

#include "base/mem.h"

struct parallel {
	parallel_job *job;
	void *context;
	size_t n;
	atomic_size_t next_index;
	atomic_uint last_worker;
	cpu_set_t allowed;
	size_t started;
	pthread_t threads[];
};

unsigned parallel_processors(void)
{
	cpu_set_t set;

	return sched_getaffinity(0, sizeof(set), &set) < 0 ? 1 : (unsigned)CPU_COUNT(&set);
}

static bool do_next(struct parallel *work, unsigned worker)
{
	size_t index = work->next_index++;

	if (index < work->n)
		work->job(work->context, worker, index);
	return index < work->n;
}

static void *work_through(void *argument)
{
	struct parallel *work = argument;
	unsigned worker = ++work->last_worker;

	sched_setaffinity(0, sizeof(work->allowed), &work->allowed);
	while (do_next(work, worker))
		continue;
	return nullptr;
}

/* Left alone, a new thread can share its parent's processor for much of a short job. */
static void start_elsewhere(struct parallel *work, pthread_attr_t *attributes)
{
	sched_getaffinity(0, sizeof(work->allowed), &work->allowed);

	cpu_set_t others = work->allowed;

	CPU_CLR((size_t)sched_getcpu(), &others);
	pthread_attr_init(attributes);
	if (CPU_COUNT(&others))
		pthread_attr_setaffinity_np(attributes, sizeof(others), &others);
}

struct parallel *parallel_start(size_t n, unsigned workers, parallel_job *job, void *context)
{
	struct parallel *work = mem_zero(1, sizeof(*work) + workers * sizeof(*work->threads));
	pthread_attr_t attributes;

	*work = (struct parallel){ .job = job, .context = context, .n = n };
	start_elsewhere(work, &attributes);
	/* A thread that cannot start leaves its share to the others. */
	while (work->started < n && work->started + 1 < workers &&
	       !pthread_create(&work->threads[work->started], &attributes, work_through, work))
		work->started++;
	pthread_attr_destroy(&attributes);
	return work;
}

bool parallel_help(struct parallel *work)
{
	return do_next(work, 0);
}

void parallel_finish(struct parallel *work)
{
	while (parallel_help(work))
		continue;
	while (work->started)
		pthread_join(work->threads[--work->started], nullptr);
	free(work);
}
