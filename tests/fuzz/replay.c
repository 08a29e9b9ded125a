/*
 * usage: replay [TARGET FILE...]
 * Runs a fuzz target on files, naming each first, without libFuzzer. Alone, it lists the targets.
 */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "fuzz.h"

/* The bytes as they are, neither inflated nor converted, in a block of just their size. */
static void replay(const struct fuzz_target *target, const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status = {};

	require(fd >= 0 && !fstat(fd, &status), "the input can be opened", path);

	size_t size = (size_t)status.st_size;
	char *bytes = mem_zero(size, 1);

	require(read(fd, bytes, size) == status.st_size, "the input can be read", path);
	close(fd);
	fuzz_run(target, (struct str){ bytes, size });
	free(bytes);
}

int main(int argc, char **argv)
{
	if (argc == 1) {
		for (size_t i = 0; fuzz_target_at(i).name; i++)
			puts(fuzz_target_at(i).name);
		return 0;
	}

	struct fuzz_target target = fuzz_target_named(argv[1]);

	for (char **path = argv + 2; *path; path++) {
		puts(*path);
		fflush(stdout);
		replay(&target, *path);
	}
	return 0;
}
