/* file_replace(): writing an output file so that it is whole or untouched. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/random.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/decompress.h"
#include "base/file.h"

#define ACL_ATTRIBUTE "system.posix_acl_access"

/* The functions here return 0 or an errno. */

static int close_after(int fd, int code)
{
	return close(fd) < 0 && !code ? errno : code;
}

static int write_to_device(const char *path, struct str bytes)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC);

	return fd < 0 ? errno : close_after(fd, file_write(fd, bytes));
}

static int write_and_sync(int fd, off_t offset, struct str bytes)
{
	int code = lseek(fd, offset, SEEK_SET) < 0 ? errno : file_write(fd, bytes);

	return !code && fsync(fd) < 0 ? errno : code;
}

/*
 * Write over the old contents. The space is reserved first, so a full disk leaves them alone. The
 * start of the file is zeros until the rest is written, so no reader accepts what a crash leaves.
 */
static int overwrite(const char *path, const struct stat *old, struct str bytes)
{
	static const char zeros[64];
	size_t head = MIN(bytes.len, sizeof(zeros));
	int fd = open(path, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return errno;

	int code = bytes.len ? posix_fallocate(fd, 0, (off_t)bytes.len) : 0;

	if (ftruncate(fd, code ? old->st_size : MAX(old->st_size, (off_t)bytes.len)) < 0)
		code = errno;
	if (!code)
		code = write_and_sync(fd, 0, (struct str){ zeros, head });
	if (!code && ftruncate(fd, (off_t)bytes.len) < 0)
		code = errno;
	if (!code)
		code = write_and_sync(fd, (off_t)head, str_from(bytes, head));
	if (!code)
		code = write_and_sync(fd, 0, (struct str){ bytes.p, head });
	return close_after(fd, code);
}

/* Give @fd the mode and the access control list of the file at @path. */
static int copy_permissions(int fd, const char *path, const struct stat *old)
{
	char acl[4096];
	ssize_t size = getxattr(path, ACL_ATTRIBUTE, acl, sizeof(acl));

	if (fchmod(fd, old->st_mode & 0777) < 0 ||
	    (size > 0 && fsetxattr(fd, ACL_ATTRIBUTE, acl, (size_t)size, 0) < 0))
		return errno;
	return 0;
}

/* @old describes the file at @path, or is null if there is none. */
static int write_and_rename(const char *temp, const char *path, const struct stat *old,
			    struct str bytes)
{
	int fd = open(temp, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, old ? 0600 : 0666);

	if (fd < 0)
		return errno;

	/* The old file is reused if it has hard links, or an owner that this user cannot set. */
	bool can_rename = !old || (old->st_nlink == 1 && !fchown(fd, old->st_uid, old->st_gid));
	int code = write_and_sync(fd, 0, bytes);

	if (!code && old)
		code = copy_permissions(fd, path, old);
	code = close_after(fd, code);
	if (!code && !can_rename)
		code = overwrite(path, old, bytes);
	else if (!code && rename(temp, path) < 0)
		code = errno;
	if (code || !can_rename)
		unlink(temp);
	return code;
}

/* @path is free of symbolic links. */
static int replace_regular(const char *path, const struct stat *old, struct str bytes)
{
	uint64_t tag = 0;
	char name[32];

	if ((old && faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) < 0) ||
	    getrandom(&tag, sizeof(tag), 0) < 0)
		return errno;
	/* The dot hides the temporary file from a merge of the directory. */
	snprintf(name, sizeof(name), ".prof-%016" PRIx64, tag);

	char *temp = file_beside(path, name);
	sigset_t all, before;

	/* With signals held back, only SIGKILL can leave the temporary file behind. */
	sigfillset(&all);
	pthread_sigmask(SIG_BLOCK, &all, &before);

	int code = write_and_rename(temp, path, old, bytes);

	pthread_sigmask(SIG_SETMASK, &before, nullptr);
	free(temp);
	return code;
}

static int replace(const char *path, struct str bytes)
{
	struct stat old;
	bool exists = !stat(path, &old);

	if (!exists && errno != ENOENT)
		return errno;

	char *real = file_real_path(path);
	int code, fd = file_descriptor_named(real);

	if (fd >= 0)
		code = file_write(fd, bytes);
	else if (exists && !S_ISREG(old.st_mode))
		code = write_to_device(path, bytes);
	else
		code = replace_regular(real, exists ? &old : nullptr, bytes);
	free(real);
	return code;
}

int file_replace(const char *path, struct str bytes, struct error *err)
{
	compressor *compress = compressor_for(str_of(path));
	struct output packed = {};

	/* pprof's files are gzipped already. */
	if (compress && !(compress == compress_gzip && str_starts(bytes, GZIP_MAGIC))) {
		compress(&packed, bytes);
		bytes = output_bytes(&packed);
	}

	int code = replace(path, bytes);

	output_free(&packed);
	return code ? error_errno(err, path, code) : 0;
}
