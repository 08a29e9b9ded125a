#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "fuzz.h"

static const struct fuzz_target others[] = {
	{ .name = "binary", .run = fuzz_binary },   { .name = "nm", .run = fuzz_nm },
	{ .name = "machine", .run = fuzz_machine }, { .name = "unwind", .run = fuzz_unwind },
	{ .name = "name", .run = fuzz_name },	    { .name = "annotate", .run = fuzz_annotate },
};

struct fuzz_target fuzz_target_at(size_t index)
{
	for (const struct format *const *format = formats; *format; format++) {
		if ((*format)->probe && !index--)
			return (struct fuzz_target){ (*format)->name, fuzz_format, *format };
	}
	return index < ARRAY_SIZE(others) ? others[index] : (struct fuzz_target){};
}

struct fuzz_target fuzz_target_named(const char *name)
{
	for (size_t i = 0;; i++) {
		struct fuzz_target target = fuzz_target_at(i);

		if (!target.name) {
			fprintf(stderr, "no fuzz target is called '%s'\n", name);
			exit(2);
		}
		if (!strcmp(target.name, name))
			return target;
	}
}

void fuzz_run(const struct fuzz_target *target, struct str bytes)
{
	target->run(&(struct trial){ bytes, target->format, bytes.len });
}

/* Knuth's linear congruential generator. */
unsigned roll(struct trial *trial, unsigned n)
{
	trial->dice = trial->dice * 6364136223846793005 + 1442695040888963407;
	return (unsigned)(trial->dice >> 33) % n;
}

void require(bool kept, const char *promise, const char *detail)
{
	if (kept)
		return;
	fprintf(stderr, "broken promise: %s: %s\n", promise, detail);
	abort();
}

const char *file_holding(struct str bytes)
{
	static char path[32];
	static int fd = -1;

	if (fd < 0) {
		fd = memfd_create("input", MFD_CLOEXEC);
		snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);
	}
	require(!ftruncate(fd, 0) && !lseek(fd, 0, SEEK_SET) && !file_write(fd, bytes),
		"the input can be stored", path);
	return path;
}
