/* Records that wait, in order, with their own copies of their frames and strings. */
#ifndef PROF_SYMBOLIZE_RECORD_QUEUE_H
#define PROF_SYMBOLIZE_RECORD_QUEUE_H
#include "base/table.h"
#include "stream/record.h"

/* A queue is full once it has this many frames. */
#define QUEUE_FRAMES 16384

/* Empty when zeroed. */
struct record_queue {
	VEC(struct record) records;
	VEC(struct frame) frames; /* of all the records, end to end */
	struct strings strings;
};

void record_queue_add(struct record_queue *queue, const struct record *rec);
/* Point each record at its frames. They last until the next call on @queue. */
void record_queue_seal(struct record_queue *queue);
void record_queue_clear(struct record_queue *queue);
void record_queue_free(struct record_queue *queue);

#endif
