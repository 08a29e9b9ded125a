/*
 * `perf record --threads` writes a directory. Its file `data` has the header, and each of data.0,
 * data.1 and so on has the records of some processors.
 *
 * These files have no rounds, which would say when no earlier record can come. So a first pass
 * finds how far out of order each file is, and a second merges them by time.
 */
#include <dirent.h>

#include "base/file.h"
#include "format/perf/source.h"

/* There is at most one file for each processor. A greater number is not perf's. */
#define FILES_MAX 65536

struct thread_file {
	struct perf_source source;
	struct input in;
	uint64_t latest;   /* the greatest time so far */
	uint64_t disorder; /* the most by which a record is earlier than one before it */
	bool merging, ended;
};

static int take_record(struct perf_source *source, const struct perf_record *record, struct error *)
{
	struct thread_file *file = container_of(source, struct thread_file, source);

	if (record->type == RECORD_FINISHED_ROUND)
		return 0;

	uint64_t time = perf_record_time(source->perf, record);

	if (file->merging)
		perf_enqueue(source->perf, record, file->in.path, source->place);
	file->latest = MAX(file->latest, time);
	/* perf itself adds a few records that have no time, such as counts of lost samples. */
	if (time)
		file->disorder = MAX(file->disorder, file->latest - time);
	return 0;
}

static int open_file(struct thread_file *file, struct perf *perf, const char *path,
		     struct error *err)
{
	file->source = (struct perf_source){
		.perf = perf, .in = &file->in, .end = UINT64_MAX, .take = take_record
	};
	file->latest = 0;
	return input_open(&file->in, path, err);
}

static void close_file(struct thread_file *file)
{
	perf_source_free(&file->source);
	input_close(&file->in);
	input_free(&file->in);
}

/* Find the file's disorder, and open it again. Damage is left for the second pass to report. */
static int survey(struct thread_file *file, struct perf *perf, const char *path, struct error *err)
{
	if (open_file(file, perf, path, err) < 0)
		return -1;
	while (perf_source_read(&file->source, err) > 0)
		continue;
	close_file(file);
	file->merging = true;
	return open_file(file, perf, path, err);
}

/* No record that is still to come from @file is earlier than this. */
static uint64_t horizon(const struct thread_file *file)
{
	return file->latest - MIN(file->disorder, file->latest);
}

static int merge(struct perf *perf, struct thread_file *files, size_t n, struct error *err)
{
	const struct decode_options *options = perf->collector.options;

	for (size_t kept = 0;;) {
		struct thread_file *behind = nullptr;

		for (struct thread_file *file = files; file < files + n; file++) {
			if (!file->ended && (!behind || horizon(file) < horizon(behind)))
				behind = file;
		}
		if (!behind)
			return 0;
		/* A flush sorts the whole queue, so it waits until half of that is new. */
		if (perf->queue.n > 2 * kept) {
			if (perf_flush(perf, horizon(behind), err) < 0 &&
			    format_salvage(options, err) < 0)
				return -1;
			kept = perf->queue.n;
		}

		int rc = perf_source_read(&behind->source, err);

		if (rc < 0 && format_salvage(options, err) < 0)
			return -1;
		behind->ended = rc <= 0;
	}
}

/* One more than the greatest N for which there is a file data.N beside @path. */
static uint64_t count_files(const char *path)
{
	char *folder = file_beside(path, ".");
	DIR *directory = opendir(folder);
	uint64_t count = 0, number;

	for (struct dirent *entry; directory && (entry = readdir(directory));) {
		struct str name = str_of(entry->d_name);

		if (str_eq(str_cut(&name, '.'), STR("data")) && parse_decimal(name, &number) &&
		    number < FILES_MAX)
			count = MAX(count, number + 1);
	}
	if (directory)
		closedir(directory);
	free(folder);
	return count;
}

int perf_read_threads(struct perf *perf, const char *path, struct error *err)
{
	size_t n = str_eq(str_basename(str_of(path)), STR("data")) ? count_files(path) : 0,
	       opened = 0;

	if (!n)
		return error_set(err,
				 "%s: this is only the header of a recording of 'perf record "
				 "--threads'; name the directory that has data.0 too",
				 path);

	struct thread_file *files = mem_zero(n, sizeof(*files));
	int rc = 0;

	for (; !rc && opened < n; opened++)
		rc = survey(&files[opened], perf,
			    arena_printf(&perf->collector.arena, "%s.%zu", path, opened).p, err);
	rc = rc ? rc : merge(perf, files, n, err);
	while (opened)
		close_file(&files[--opened]);
	free(files);
	return rc;
}
