/* A profile's records by function. Inlined code counts as the function that it is inlined into. */
#ifndef PROF_REPORT_ANNOTATE_RECORDS_H
#define PROF_REPORT_ANNOTATE_RECORDS_H
#include "analysis/profile.h"
#include "base/sort.h"
#include "stream/tally.h"

/* Zero it and call tally_init(). Then feed tally.sink. */
struct function_records {
	struct tally tally;
	VEC(struct keyed) by_node; /* a node's number, and the number of an entry of the tally */
};

/* After the last record: add up the functions in the new @profile, and finish that. */
int records_finish(struct function_records *records, struct profile *profile, struct error *err);
void records_free(struct function_records *records);

/* How many records the profile's @node has. */
size_t records_count(const struct function_records *records, size_t node);
/* The record numbered @index among those. Its frames last until the next call. */
struct record records_get(struct function_records *records, size_t node, size_t index);

/* The frame of the real function, or the last if all are inline. */
static inline const struct frame *outermost_frame(const struct record *rec)
{
	const struct frame *real = record_real_frame(rec, 0);

	return real ? real : &rec->frames[rec->depth - 1];
}

#endif
