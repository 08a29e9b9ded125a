/* Writing a profile in any format that has a writer. */
#ifndef PROF_ENCODE_ENCODE_H
#define PROF_ENCODE_ENCODE_H
#include "format/format.h"

/* A sorted tally or, for a format that has write_counters(), tables in its place. */
struct encodable {
	struct tally *sorted;
	const struct counters *counters;
};

/* Stacks and the costs of calls are estimated where @format needs them. */
int encode(struct encodable profile, const struct format *format, struct output *out,
	   struct error *err);

/* The same into the file @path, which is left whole or untouched. */
int encode_to_file(struct encodable profile, const struct format *format, const char *path,
		   struct error *err);

#endif
