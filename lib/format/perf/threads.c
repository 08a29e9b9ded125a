/*
 * `perf record --threads` writes a directory. Its file `data` has the header, and each of data.0,
 * data.1 and so on has the records of some processors.
 *
 * These files have no rounds, which would say when no earlier record can come. So a first pass
 * finds how far out of order each file is, and a second merges them by time.
 */
#include "base/file.h"
#include "format/perf/source.h"

struct thread_file {
	struct perf_source source;
	struct input in;
	uint64_t latest;   /* the greatest time so far */
	uint64_t disorder; /* the most by which a record is earlier than one before it */
	bool merging, ended;
};

static int take_record(struct perf_source *source, const struct perf_record *record,
		       struct error *err)
{
	struct thread_file *file = container_of(source, struct thread_file, source);

	(void)err;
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
	for (size_t kept = 0;;) {
		struct thread_file *behind = NULL;

		for (struct thread_file *file = files; file < files + n; file++) {
			if (!file->ended && (!behind || horizon(file) < horizon(behind)))
				behind = file;
		}
		if (!behind)
			return 0;
		/* A flush sorts the whole queue, so it waits until half of that is new. */
		if (perf->queue.n > 2 * kept) {
			if (perf_flush(perf, horizon(behind), err) < 0)
				return -1;
			kept = perf->queue.n;
		}

		int rc = perf_source_read(&behind->source, err);

		if (rc < 0 && format_salvage(perf->collector.options, err) < 0)
			return -1;
		behind->ended = rc <= 0;
	}
}

int perf_read_threads(struct perf *perf, const char *path, struct error *err)
{
	VEC(const char *) paths = { 0 };

	for (;;) {
		const char *next = arena_printf(&perf->collector.arena, "%s.%zu", path, paths.n).p;

		if (!file_is_regular(next))
			break;
		vec_add(&paths, next);
	}
	if (!paths.n)
		return error_set(err,
				 "%s: this is only the header of a recording of 'perf record "
				 "--threads'; name the directory that has data.0 too",
				 path);

	struct thread_file *files = mem_zero(paths.n, sizeof(*files));
	size_t opened = 0;
	int rc = 0;

	for (; !rc && opened < paths.n; opened++)
		rc = survey(&files[opened], perf, paths.v[opened], err);
	rc = rc ? rc : merge(perf, files, opened, err);
	while (opened)
		close_file(&files[--opened]);
	free(files);
	vec_free(&paths);
	return rc;
}
