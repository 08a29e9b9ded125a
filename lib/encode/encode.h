/* Writing a profile in any format that has a writer. */
#ifndef PROF_ENCODE_ENCODE_H
#define PROF_ENCODE_ENCODE_H
#include "format/format.h"

/* Write the tally @sorted. Stacks and the costs of calls are estimated where the format needs them.
 */
int encode(struct tally *sorted, const struct format *format, struct output *out,
	   struct error *err);

/* The same into the file @path, which is left whole or untouched. */
int encode_to_file(struct tally *sorted, const struct format *format, const char *path,
		   struct error *err);

#endif
