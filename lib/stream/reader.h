/* Text to records. */
#ifndef PROF_STREAM_READER_H
#define PROF_STREAM_READER_H
#include "base/input.h"
#include "stream/record.h"

/* Whether @head, the start of a file, looks like a stream, be it a damaged one. */
bool stream_probe(struct str head);

/*
 * Feed all of @in to @sink. Fails at the first bad line, at an "#error" line, and if the stream is
 * empty or was cut short.
 */
int stream_read(struct input *in, struct sink *sink, struct error *err);
/* The same, but a stream that was cut gets a warning, and its whole lines are taken. */
int stream_salvage(struct input *in, struct sink *sink, struct error *err);

#endif
