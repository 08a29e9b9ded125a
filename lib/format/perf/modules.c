/* The modules of a recording: what a mapping's path stands for, and which build it was. */
#include <inttypes.h>
#include <linux/fs.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "format/perf/perf.h"
#include "stream/clocks.h"

/* Memory that no file backs, where a program can put code that it generates. */
static bool is_anonymous(struct str path)
{
	static const char *const starts[] = { "//anon", "/dev/zero", "/anon_hugepage", "/SYSV",
					      "[anon:", "[heap]",    "[stack" };

	for (size_t i = 0; i < ARRAY_SIZE(starts); i++) {
		if (str_starts(path, str_of(starts[i])))
			return true;
	}
	return !path.len;
}

/* The kernel's path ends in a symbol, whose address is given as the offset; 0 if that is secret. */
static struct module_mapping map_kernel(struct perf *perf, uint64_t offset, struct str path,
					struct str build_id)
{
	struct collector *collector = &perf->collector;
	struct str symbol = str_from(path, PERF_KERNEL_NAME.len);
	struct module_mapping kernel = {
		.module = collector_module(collector, KERNEL_MODULE, build_id),
		.kind = ADDRESS_LINKED,
	};

	if (offset && symbol.len) {
		kernel.kind = ADDRESS_OFFSET;
		kernel.bias = offset;
		collector->modules.v[kernel.module].base =
			arena_copy(&collector->arena, escape(&collector->arena, symbol));
	}
	perf->chains.kernel = kernel;
	return kernel;
}

struct module_mapping perf_mapping(struct perf *perf, uint32_t pid, uint64_t start, uint64_t offset,
				   struct str path, struct str build_id)
{
	struct collector *collector = &perf->collector;
	struct module_mapping mapping = { .kind = ADDRESS_OFFSET, .bias = start };
	char symbol_map[32];

	if (pid == KERNEL_PID && str_starts(path, PERF_KERNEL_NAME))
		return map_kernel(perf, offset, path, build_id);
	if (is_anonymous(path)) {
		snprintf(symbol_map, sizeof(symbol_map), "/tmp/perf-%" PRIu32 ".map", pid);
		path = str_of(symbol_map);
		mapping = (struct module_mapping){ .kind = ADDRESS_LINKED };
	} else if (str_eq(path, STR("[vdso]")) && start <= UINT32_MAX &&
		   str_ends(perf->arch, STR("64"))) {
		path = STR("[vdso32]");
	} else if (pid != KERNEL_PID && path.p[0] != '[') {
		mapping.bias -= offset;
	}
	mapping.module = collector_module(collector, path, build_id);
	if (pid == KERNEL_PID)
		collector->modules.v[mapping.module].base = ANCHOR_SEGMENT;
	return mapping;
}

static uint64_t mtime_of(const struct stat *status)
{
	return (uint64_t)status->st_mtim.tv_sec * NANOSECONDS_PER_SECOND +
	       (uint64_t)status->st_mtim.tv_nsec;
}

/* Whether the open file is on the host and disk of the recorded @inode, but is another file. */
static bool is_replacement(const struct perf *perf, int fd, const struct stat *status,
			   const struct perf_inode *inode)
{
	struct utsname host;
	unsigned long generation = 0;

	if (uname(&host) < 0 || !str_eq(perf->hostname, str_of(host.nodename)) ||
	    status->st_dev != inode->device)
		return false;
	/* A new file often gets the number of the one just deleted, but not its generation. */
	return status->st_ino != inode->number ||
	       (inode->generation && !ioctl(fd, FS_IOC_GETVERSION, &generation) &&
		(uint32_t)generation != (uint32_t)inode->generation);
}

/*
 * A recording that is compressed or piped has no build ids, so a later build could be taken for the
 * one that ran. The module's mtime guards against that. It is the time of the file that is at its
 * path now, unless that file is newer than the recording, and then it is an earlier time.
 */
void perf_date_module(struct perf *perf, uint32_t module, const struct perf_inode *inode)
{
	struct module_facts *facts = &perf->collector.modules.v[module];
	struct arena *arena = &perf->collector.arena;
	struct stat status;

	if (facts->mtime || facts->build_id.len || !str_starts(facts->path, STR("/")))
		return;

	int fd = file_open_regular(arena_copy(arena, unescape(arena, facts->path)).p, &status,
				   &(struct error){});

	if (fd < 0)
		return;
	facts->mtime = mtime_of(&status) - is_replacement(perf, fd, &status, inode);
	if (S_ISREG(perf->status->st_mode))
		facts->mtime = MIN(facts->mtime, mtime_of(perf->status));
	close(fd);
}

/*
 * The release of the kernel that was recorded. A recording that was killed does not say. But its
 * times count from the boot, so it is of this boot if, by the same clock, its file was last written
 * just after its last record.
 */
static struct str kernel_release(struct perf *perf)
{
	constexpr time_t SECONDS_BEFORE = 2;
	constexpr time_t SECONDS_AFTER = 60;
	struct timespec now, uptime;
	struct utsname host;

	if (!perf->is_unfinished || perf->release.len || !S_ISREG(perf->status->st_mode) ||
	    uname(&host) < 0)
		return perf->release;
	clock_gettime(CLOCK_REALTIME, &now);
	clock_gettime(CLOCK_MONOTONIC, &uptime);

	time_t written = perf->status->st_mtime - (now.tv_sec - uptime.tv_sec);
	time_t delay = written - (time_t)(perf->latest / NANOSECONDS_PER_SECOND);

	if (-SECONDS_BEFORE <= delay && delay <= SECONDS_AFTER)
		perf->release = arena_copy(&perf->collector.arena, str_of(host.release));
	return perf->release;
}

const struct module_facts *perf_module_facts(struct perf *perf, uint32_t module)
{
	struct module_facts *facts = &perf->collector.modules.v[module];

	if (facts->build_id.len)
		facts->mtime = 0;
	else if (facts->base.len || str_eq(facts->path, KERNEL_MODULE) ||
		 str_starts(facts->path, STR("[vdso")))
		facts->release = escape(&perf->collector.arena, kernel_release(perf));
	return facts;
}
