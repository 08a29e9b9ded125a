/* Adding sample files and streams on all processors. No order or grouping changes the sum. */
#ifndef PROF_MERGE_MERGE_H
#define PROF_MERGE_MERGE_H
#include "format/format.h"
#include "sink/coarsen.h"

struct merge_options {
	enum grouping by; /* BY_ADDRESS, BY_FUNCTION or BY_LINE */
	bool force;	  /* add profiles of different builds */
	unsigned jobs;	  /* 0 for one on each processor */
	/* Called on one thread, after some of the files. May be null. */
	void (*progress)(size_t done, size_t total);
};

struct merger;

struct merger *merger_create(const struct merge_options *options);
void merger_destroy(struct merger *merger);

/* Add @n files, whose paths must outlive the merger. If several fail, @err has the first. */
int merger_add(struct merger *merger, const char *const *paths, size_t n,
	       const struct decode_options *options, struct error *err);

/* Call it after the last file. Fails if the files are of different builds. */
int merger_finish(struct merger *merger, struct error *err);

/* The sum as a gmon file's tables, if every input was such a file, of one shape. Else null. */
const struct counters *merger_counters(struct merger *merger);
/* The sum as records, which live as long as the merger; null on failure. Call it once. */
struct tally *merger_tally(struct merger *merger, struct error *err);

#endif
