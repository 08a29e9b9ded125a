/* Writing a profile in any format that has a writer. */
#ifndef PROF_ENCODE_ENCODE_H
#define PROF_ENCODE_ENCODE_H
#include "format/format.h"

struct encode_options {
	const struct format *format;
	bool full_names; /* in folded stacks; pprof and callgrind always have them */
};

/*
 * Write @tally, after giving it what the format needs: one unit, estimated stacks or the costs of
 * calls. Afterwards the tally is only fit to be freed.
 */
int encode_tally(struct tally *tally, const struct encode_options *options, struct output *out,
		 struct error *err);

#endif
