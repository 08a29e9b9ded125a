#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/mem.h"
#include "base/number.h"

enum {
	MAX_LINKS = 40, /* as in Linux */
};

bool file_is_regular(const char *path)
{
	struct stat status;

	return !stat(path, &status) && S_ISREG(status.st_mode);
}

bool file_is_special(const char *path)
{
	struct stat status;

	return !stat(path, &status) && !S_ISREG(status.st_mode);
}

char *file_beside(const char *path, const char *name)
{
	char *real = realpath(path, nullptr);
	const char *home = real ? real : path;
	int directory_len = name[0] == '/' ? 0 : (int)(str_basename(str_of(home)).p - home);
	char *beside = mem_printf("%.*s%s", directory_len, home, name);

	free(real);
	return beside;
}

int file_open_regular(const char *path, struct stat *status, struct error *err)
{
	if (stat(path, status) < 0)
		return error_errno(err, path, errno);
	if (!S_ISREG(status->st_mode))
		return error_set(err, "%s: not a regular file", path);

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

	return fd < 0 ? error_errno(err, path, errno) : fd;
}

struct str file_head(const char *path, char *head, size_t size)
{
	struct error ignored;
	struct stat status;
	int fd = file_open_regular(path, &status, &ignored);
	ssize_t got = fd < 0 ? 0 : read(fd, head, size);

	if (fd >= 0)
		close(fd);
	return (struct str){ head, (size_t)MAX(got, 0) };
}

int file_check_unchanged(int fd, const struct stat *opened, const char *path, struct error *err)
{
	struct stat now;

	/* Files under /proc have no size, and times that mean nothing. */
	if (!S_ISREG(opened->st_mode) || !opened->st_size || fstat(fd, &now) < 0)
		return 0;
	if (now.st_size != opened->st_size || now.st_mtim.tv_sec != opened->st_mtim.tv_sec ||
	    now.st_mtim.tv_nsec != opened->st_mtim.tv_nsec)
		return error_set(err, "%s: the file changed while it was read", path);
	return 0;
}

int file_write(int fd, struct str bytes)
{
	while (bytes.len) {
		ssize_t done = TEMP_FAILURE_RETRY(write(fd, bytes.p, bytes.len));

		if (done < 0)
			return errno;
		bytes = str_from(bytes, (size_t)done);
	}
	return 0;
}

/* @path with its directory resolved, and its last component as it is. */
static char *with_real_directory(const char *path)
{
	const char *name = str_basename(str_of(path)).p;
	char *parent = mem_printf("%.*s.", (int)(name - path), path);
	char *directory = realpath(parent, nullptr);
	char *real = mem_printf("%s/%s", directory ? directory : parent, name);

	free(directory);
	free(parent);
	return real;
}

char *file_real_path(const char *path)
{
	char *real = with_real_directory(path), target[PATH_MAX];

	for (int links = 0; links < MAX_LINKS && file_descriptor_named(real) < 0; links++) {
		ssize_t len = readlink(real, target, sizeof(target));

		if (len <= 0)
			break;

		int directory_len = target[0] == '/' ? 0 : (int)(strrchr(real, '/') + 1 - real);
		char *next = mem_printf("%.*s%.*s", directory_len, real, (int)len, target);

		free(real);
		real = with_real_directory(next);
		free(next);
	}
	return real;
}

int file_descriptor_named(const char *real)
{
	char directory[32];
	uint64_t fd;
	size_t len = (size_t)snprintf(directory, sizeof(directory), "/proc/%d/fd/", getpid());

	if (strncmp(real, directory, len) != 0 || !parse_decimal(str_of(real + len), &fd))
		return -1;
	return (int)MIN(fd, INT_MAX);
}

bool file_leads_to(const char *path, const char *real)
{
	char target;

	if (!str_eq(str_basename(str_of(path)), str_basename(str_of(real))) &&
	    readlink(path, &target, 1) < 0)
		return false;

	char *found = file_real_path(path);
	bool same = !strcmp(found, real);

	free(found);
	return same;
}
