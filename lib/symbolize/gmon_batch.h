/*
 * A short cut for nearly all the records of a gmon file: bins inside one function, and arcs.
 * Without lines, such a record only gains names. Naming a batch of them step by step lets their
 * lookups wait for memory together, and takes a third off the symbolizer's time.
 */
#ifndef PROF_SYMBOLIZE_GMON_BATCH_H
#define PROF_SYMBOLIZE_GMON_BATCH_H
#include "symbolize/namer.h"

/*
 * Name and pass on a leading run of the @n @records, as namer_put() would. Returns its length,
 * which may be 0, or -1. @program has a binary, and @range is where the records' run loaded it.
 */
int gmon_batch_put(struct namer *namer, struct module *program, struct loaded_range range,
		   const struct record *records, size_t n, struct error *err);

#endif
