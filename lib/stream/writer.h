/* Records to text. */
#ifndef PROF_STREAM_WRITER_H
#define PROF_STREAM_WRITER_H
#include "base/output.h"
#include "base/table.h"
#include "stream/record.h"

/* A sink that prints "#prof 1", then each record, and each distinct note once. */
struct writer {
	struct sink sink;
	struct output *out;
	struct names notes;
};

void writer_init(struct writer *writer, struct output *out);
void writer_free(struct writer *writer);

/* Each record as one line. */
void records_write(struct output *out, const struct record *records, size_t n);

static inline void record_write(struct output *out, const struct record *rec)
{
	records_write(out, rec, 1);
}

#endif
