/* One file of a recording, as a sequence of records. It is mapped, or else read as a stream. */
#ifndef PROF_FORMAT_PERF_SOURCE_H
#define PROF_FORMAT_PERF_SOURCE_H
#include "format/perf/perf.h"

struct perf_source {
	struct perf *perf;
	struct input *in;
	struct str mapped; /* empty for a stream */
	uint64_t offset;   /* of the next record */
	uint64_t end;	   /* of the records; UINT64_MAX if they run to the end of the file */
	uint64_t place;	   /* of the record being read, for messages */
	/* Takes the kernel's records, and the ends of rounds. */
	int (*take)(struct perf_source *source, const struct perf_record *record,
		    struct error *err);

	struct ZSTD_DCtx_s *zstd;
	VEC(char) inflated; /* the start of a record that the next compressed one completes */
	uint64_t inflated_total;
};

void perf_source_free(struct perf_source *source);

/* Look at the next @wanted bytes or more; fewer only at the end. They last until the next call. */
int perf_source_peek(struct perf_source *source, size_t wanted, struct str *bytes,
		     struct error *err);
int perf_source_skip(struct perf_source *source, uint64_t size, struct error *err);

/* Read some records. Returns 1, or 0 if there are no more, or -1. */
int perf_source_read(struct perf_source *source, struct error *err);

/* Fail with @cause at the record being read. */
int perf_source_fail(const struct perf_source *source, const char *cause, struct error *err);

/* threads.c */

/* Queue the records of the files that `perf record --threads` wrote beside the file @path. */
int perf_read_threads(struct perf *perf, const char *path, struct error *err);

#endif
