/* Link order: the linker names of a program's functions, in the order to lay them out. */
#ifndef PROF_ENCODE_ORDER_H
#define PROF_ENCODE_ORDER_H
#include "base/output.h"
#include "stream/tally.h"

/* Each may be null. */
struct order_options {
	/* The program or library to order. By default, the program that has the most samples. */
	const char *binary;
	const char *symbols; /* a symbol list to use in place of the binary's own */
	const char *debug_dir;
};

/*
 * Write one name on a line for each function of the binary that the sorted and symbolized @tally
 * mentions. A function's aliases follow it, and functions that never ran come last.
 */
int order_write(struct tally *tally, const struct order_options *options, struct output *out,
		struct error *err);

#endif
