/* A profile as callgrind sees it: functions, and rows of costs at places in them. */
#ifndef PROF_FORMAT_CALLGRIND_COSTS_H
#define PROF_FORMAT_CALLGRIND_COSTS_H
#include "format/common/integer_counts.h"

struct cost_function {
	uint32_t object, file, name;
	uint32_t entry_frame; /* its lowest frame, which calls are said to go to */
	size_t last_stack;    /* one more than the number of the last entry whose stack had it */
	bool called;
};

/* A place in a function. Where code was inlined, the frame is the innermost one. */
struct cost_site {
	uint32_t function, frame;
};

/* The self cost of one site, or the cost of its calls to one function. */
struct cost_row {
	struct cost_site site;
	uint32_t callee; /* NO_ID for self cost */
	count_t calls, samples;
};

/* What is known of each frame. */
struct cost_frame {
	uint32_t function; /* NO_ID for an inlined frame or a tag */
	uint32_t file;
	uint32_t self_row; /* plus 1: the first row of self cost at this frame */
};

struct costs {
	struct strings objects, files, names; /* as they are to be written */
	VEC(struct cost_function) functions;
	struct cost_frame *frames;
	VEC(struct cost_row) rows;
	struct weights weights;
	/* Each row has `width` values: the samples and the total of each column of `weights`. */
	size_t width;
	VEC(uint64_t) values;

	const struct tally *tally;
	struct pairs function_keys, row_keys;
	VEC(uint32_t) keyed_rows;    /* by row key */
	VEC(struct cost_site) sites; /* of the current entry, innermost first */
	VEC(struct str) source_dirs; /* by object */
};

/* Call costs_free() afterwards, even if this fails. */
int costs_init(struct costs *costs, const struct tally *sorted, struct error *err);
void costs_free(struct costs *costs);

/* Frames have their numbers in the tally. One more stands for whatever called a stack's root. */
const struct frame *costs_frame(const struct costs *costs, size_t number);

#endif
