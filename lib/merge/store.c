#include "merge/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/compress.h"
#include "base/file.h"
#include "encode/encode.h"

int merger_write(struct merger *merger, const struct format *format, struct output *out,
		 struct error *err)
{
	if (merger_finish(merger, err) < 0)
		return -1;

	const struct counters *counters =
		format->write_counters ? merger_counters(merger) : nullptr;

	if (counters)
		return format->write_counters(counters, out, err);

	struct tally *tally = merger_tally(merger, err);

	return tally ? encode_tally(tally, &(struct encode_options){ .format = format }, out, err)
		     : -1;
}

/* Every name of the file at @path gives the same lock file. The caller frees the result. */
static char *lock_path_for(const char *path)
{
	char *real = file_real_path(path);
	const char *name = str_basename(str_of(real)).p;
	char *lock_path = mem_printf("%.*s.%s.lock", (int)(name - real), real, name);

	free(real);
	return lock_path;
}

/*
 * The sum is replaced by renaming, so the lock is on a file beside it. Each holder removes that
 * file, and whoever was waiting on it finds it gone and starts again.
 */
static int lock(const char *lock_path, const char *path, struct error *err)
{
	for (;;) {
		struct stat held, named;
		int fd = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);

		/* Another user's lock file serves as well, though it cannot be written. */
		if (fd < 0 && errno == EACCES)
			fd = open(lock_path, O_RDONLY | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
		if (fd < 0 || TEMP_FAILURE_RETRY(flock(fd, LOCK_EX)) < 0 || fstat(fd, &held) < 0) {
			error_errno(err, "cannot lock it", errno);
			if (fd >= 0)
				close(fd);
			return error_prefix(err, "%s", path);
		}
		if (!stat(lock_path, &named) && named.st_ino == held.st_ino)
			return fd;
		close(fd);
	}
}

/* What the file at @path holds. Each part is null if it is unknown. */
struct present {
	const struct format *format;
	compressor *compress;
};

static struct present look_at(const char *path)
{
	struct present present = {};
	struct input in = {};
	struct error ignored;
	struct str head;

	if (!input_open(&in, path, &ignored) && !input_peek(&in, PROBE_SIZE, &head, &ignored))
		present = (struct present){ format_by_content(head),
					    compressor_for(input_compression_suffix(&in)) };
	input_close(&in);
	input_free(&in);
	return present;
}

const struct format *store_present_format(const char *path)
{
	return look_at(path).format;
}

static int add_and_store(struct merger *merger, const char *path, const struct format *format,
			 struct error *err)
{
	struct stat status = {};

	if (stat(path, &status) < 0 && errno != ENOENT)
		return error_errno(err, path, errno);

	struct present present = look_at(path);

	if (present.format && !present.format->write)
		return error_set(
			err,
			"%s is a recording in the %s format, which cannot be written back; "
			"keep the sum in a new file",
			path, present.format->name);
	format = format ? format : present.format ? present.format : format_by_path(path);
	if (format->arcs != ARCS_AS_THEY_ARE)
		return error_set(err,
				 "%s: %s loses too much to be added to; keep the sum as gmon or a "
				 "stream, and give that to prof-encode",
				 path, format->name);
	if (status.st_size && merger_add(merger, &path, 1, &(struct decode_options){}, err) < 0)
		return -1;

	struct output bytes = {}, packed = {};
	int rc = merger_write(merger, format, &bytes, err);
	/* The file stays compressed even if its name does not ask for that. */
	bool pack = !rc && present.compress && !compressor_for(str_of(path));

	if (pack)
		present.compress(&packed, output_bytes(&bytes));
	if (!rc)
		rc = file_replace(path, output_bytes(pack ? &packed : &bytes), err);
	output_free(&bytes);
	output_free(&packed);
	return rc;
}

int merger_store_into(struct merger *merger, const char *path, const struct format *format,
		      struct error *err)
{
	if (file_is_special(path))
		return error_set(err, "%s: not a regular file", path);

	char *lock_path = lock_path_for(path);
	int fd = lock(lock_path, path, err);
	int rc = fd < 0 ? -1 : add_and_store(merger, path, format, err);

	if (fd >= 0) {
		unlink(lock_path);
		close(fd);
	}
	free(lock_path);
	return rc;
}
