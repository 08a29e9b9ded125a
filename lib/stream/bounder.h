/*
 * A sink that bounds function names (name/shorten.h). Before the first use of a name that it has
 * shortened, it sends the whole name as a fact. It stands wherever names enter: behind the readers
 * of streams and sample files, and in the symbolizer.
 */
#ifndef PROF_STREAM_BOUNDER_H
#define PROF_STREAM_BOUNDER_H
#include "base/output.h"
#include "stream/record.h"

struct bounder {
	struct sink sink;
	struct strings long_names;
	VEC(struct str) bounded; /* by long name */
	VEC(struct frame) frames;
	struct output scratch;
};

void bounder_init(struct bounder *bounder, struct sink *next);
void bounder_free(struct bounder *bounder);

/* Send @sink the whole name of @bounded, which name_bound() made of @whole, if they differ. */
int sink_whole_name(struct sink *sink, struct str whole, struct str bounded, struct error *err);

#endif
