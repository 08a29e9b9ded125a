#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/gzip.h"
#include "base/mem.h"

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
	char *real = realpath(path, NULL);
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

static int write_in_place(const char *path, struct str bytes)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	if (fd < 0)
		return errno;

	int code = file_write(fd, bytes);

	return close(fd) < 0 && !code ? errno : code;
}

/* @old describes the file at @path, or is NULL if there is none. */
static int write_and_rename(const char *temp, const char *path, const struct stat *old,
			    struct str bytes)
{
	int fd = open(temp, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);

	if (fd < 0)
		return errno;

	int code = file_write(fd, bytes);

	/* Those who share a file through its group keep it, where this user may set that group. */
	if (!code && old && fchown(fd, (uid_t)-1, old->st_gid) < 0 && errno != EPERM)
		code = errno;
	if (!code && ((old && fchmod(fd, old->st_mode & 0777) < 0) || fsync(fd) < 0))
		code = errno;
	if (close(fd) < 0 && !code)
		code = errno;
	if (!code && rename(temp, path) < 0)
		code = errno;
	if (code)
		unlink(temp);
	return code;
}

static int replace(const char *path, struct str bytes)
{
	struct stat old;
	bool exists = !stat(path, &old);
	uint64_t tag = 0;

	if (exists && !S_ISREG(old.st_mode))
		return write_in_place(path, bytes);
	if ((exists && access(path, W_OK) < 0) || getrandom(&tag, sizeof(tag), 0) < 0)
		return errno;

	char *real = realpath(path, NULL);
	const char *target = real ? real : path;
	char name[32];

	/* The dot hides it from a merge of the directory. */
	snprintf(name, sizeof(name), ".prof-%016" PRIx64, tag);

	char *temp = file_beside(target, name);
	sigset_t all, before;

	/* With signals held back, only SIGKILL can leave the temporary file behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int code = write_and_rename(temp, target, exists ? &old : NULL, bytes);

	pthread_sigmask(SIG_SETMASK, &before, NULL);
	free(temp);
	free(real);
	return code;
}

int file_replace(const char *path, struct str bytes, struct error *err)
{
	char *packed = NULL;

	if (str_ends(str_of(path), STR(".gz")) && !gzip_has_magic(bytes))
		bytes.p = packed = gzip_compress(bytes, &bytes.len);

	int code = replace(path, bytes);

	free(packed);
	return code ? error_errno(err, path, code) : 0;
}
