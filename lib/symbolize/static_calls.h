/* The calls in a binary's machine code, as symbolized arcs of count 0. */
#ifndef PROF_SYMBOLIZE_STATIC_CALLS_H
#define PROF_SYMBOLIZE_STATIC_CALLS_H
#include "binary/binary.h"
#include "stream/record.h"

/* Which functions get a block of count 0, so that a report can list those that never ran. */
enum listed_functions {
	LIST_NONE,
	/*
	 * Those that are in no arc. A function may have run unseen if it was inlined, or if it
	 * lacks the call of mcount that others have. It is left out; or if it is in an arc, its
	 * block has a tag with the key "inlined" or "uncounted".
	 */
	LIST_UNCALLED,
	LIST_ALL, /* with the tag "inlined" where it applies */
};

/*
 * Feed @sink an arc for each call site, in order of address, and then the blocks. Fails if the code
 * cannot be decoded. A list of symbols has blocks alone.
 */
int static_calls_emit(struct binary *binary, enum listed_functions listed, struct sink *sink,
		      struct error *err);

#endif
