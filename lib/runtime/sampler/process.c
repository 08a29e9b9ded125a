/* SPDX-License-Identifier: 0BSD */
/* Joining the session, and the events that change a process's mappings: fork, dlclose, exit. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "environment.h"
#include "sample.h"
#include "signals.h"
#include "thread_life.h"
#include "timer.h"

#define MEMFD_PREFIX "/memfd:"

static void new_address_space(void)
{
	process.address_space = ++process.session->address_spaces;
}

/*
 * Open the session that @setting names. After the recorder has ended its process id may be used
 * again, so the link must lead to a memfd of the right name.
 */
static int open_session(const char *setting)
{
	char path[64] = "", target[64] = "";
	size_t name_length = strcspn(setting, ":");
	const char *rest = setting + name_length + (setting[name_length] != '\0');
	size_t path_length = strcspn(rest, ":");

	if (path_length >= sizeof(path) || !rest[path_length] || !strchr(strrchr(rest, ':'), '/'))
		return -1;
	memcpy(path, rest, path_length);
	if (readlink(path, target, sizeof(target) - 1) < 0 ||
	    strncmp(target, MEMFD_PREFIX, strlen(MEMFD_PREFIX)) != 0 ||
	    strncmp(target + strlen(MEMFD_PREFIX), setting, name_length) != 0)
		return -1;
	return open(path, O_RDWR | O_CLOEXEC);
}

static bool join_session(const char *setting)
{
	int fd = open_session(setting);

	if (fd < 0)
		return false;

	size_t size = (size_t)lseek(fd, 0, SEEK_END);
	struct session *session = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	close(fd);
	if (session == MAP_FAILED)
		return false;
	if (session->version != SESSION_VERSION || session->closed) {
		munmap(session, size);
		return false;
	}
	madvise(session, size, MADV_DONTDUMP);
	process.n_rings = size / RING_SIZE;
	process.session = session;
	return true;
}

/* Timers are not inherited. */
static void after_fork(void)
{
	int saved_errno = errno;

	process.pid = getpid();
	process.has_unread = false;
	process.unloading = process.sampling = 0;
	thread.tid = 0;
	new_address_space();
	thread_start_timer();
	errno = saved_errno;
}

/* Null unless the program has ThreadSanitizer. */
[[gnu::weak, gnu::visibility("default")]] void start_thread_sanitizer(void) __asm__("__tsan_init");

/*
 * The library is linked to start before all others, so that their constructors are sampled too.
 * That is before `environ` is set.
 */
[[gnu::constructor]] static void start(int, char **argv, char **environment)
{
	static char kept[PATH_MAX + 128]; /* some programs write over their environment */
	int saved_errno = errno;

	/* It replaces string functions with its own, which crash until it has started. */
	if (start_thread_sanitizer)
		start_thread_sanitizer();
	next();

	const char *setting = environment_value(environment, SESSION_VARIABLE);

	if (setting && strlen(setting) < sizeof(kept) && join_session(setting)) {
		process.setting = memcpy(kept, setting, strlen(setting) + 1);
		process.pid = getpid();
		new_address_space();
		signals_init();
		threads_init((uintptr_t)argv);
		pthread_atfork(nullptr, nullptr, after_fork);
	}
	errno = saved_errno;
}

[[gnu::destructor]] static void finish(void)
{
	samples_flush();
}

WRAPPER void _exit(int status)
{
	samples_flush();
	next()->_exit(status);
	__builtin_unreachable();
}

WRAPPER void _Exit(int status)
{
	_exit(status);
}

/*
 * Samples in the library must be read while it is still mapped. dlopen() needs no wrapper, as the
 * recorder reads the mappings again when it meets a new address. It must have none either, because
 * it searches the run path of its caller.
 */
WRAPPER int dlclose(void *handle)
{
	if (!process_is_sampled())
		return next()->dlclose(handle);
	process.unloading++;
	samples_wait_until_read();

	int result = next()->dlclose(handle);

	new_address_space();
	process.unloading--;
	return result;
}

/* Unmap all the rings but the first @kept. */
static void give_up_rings(size_t kept)
{
	size_t page = (size_t)getpagesize(), had = atomic_exchange(&process.n_rings, kept);
	char *start = process.session->data[kept], *end = process.session->data[had];

	while (process.sampling)
		sched_yield();
	start += -(uintptr_t)start % page;
	munmap(start, (size_t)(end - start));
	if (!kept)
		process.session->obstacles |= OBSTACLE_LOCKED_MEMORY;
}

/* The rings count toward the limit on locked memory. One of them is enough to go on sampling. */
WRAPPER int mlockall(int flags)
{
	int result;

	while ((result = next()->mlockall(flags)) < 0 && errno == ENOMEM && process_is_sampled() &&
	       process.n_rings)
		give_up_rings(process.n_rings > 1);
	return result;
}
