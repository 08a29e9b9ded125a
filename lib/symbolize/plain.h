/*
 * A short cut for nearly all of a gmon file: bins inside one function, and arcs. Without
 * lines, such a record only gains names, and a batch of them is named at once.
 */
#ifndef PROF_SYMBOLIZE_PLAIN_H
#define PROF_SYMBOLIZE_PLAIN_H
#include "symbolize/module.h"

struct named_batch {
	struct record records[RECORD_BATCH];
	struct frame frames[3 * RECORD_BATCH];
	count_t samples; /* in all the batches so far */
};

/*
 * Name the @n records into @out, up to the first that is not plain, and return how many that is.
 * @module is the main program, which has a binary, and @range holds the records' run.
 */
size_t name_plain(struct module *module, const struct loaded_range *range,
		  const struct record *records, size_t n, struct named_batch *out);

#endif
