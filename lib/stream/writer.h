/* Records to text. */
#ifndef PROF_STREAM_WRITER_H
#define PROF_STREAM_WRITER_H
#include "base/output.h"
#include "stream/record.h"

/* A sink that prints each record, and each distinct fact once. */
struct writer {
	struct sink sink;
	struct output *out;
	struct facts written;
};

/* Send the "#prof" line at once, unless @out has been written to. Only "#end" can close it. */
void stream_start(struct output *out);

/* Starts the stream. */
void writer_init(struct writer *writer, struct output *out);
/* Free @writer, and write "#end" unless the work's result @rc is negative. Returns @rc. */
int writer_close(struct writer *writer, int rc);

/* Each record as one line. */
void records_write(struct output *out, const struct record *records, size_t n);

#endif
