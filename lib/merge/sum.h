/*
 * The sum of some inputs, fed to it one at a time.
 *
 * Runs of one program may have been loaded at different addresses. Their records are kept relative
 * to the load address and come out at the lowest one seen, whatever the order of the inputs.
 */
#ifndef PROF_MERGE_SUM_H
#define PROF_MERGE_SUM_H
#include "merge/builds.h"
#include "sink/coarsen.h"
#include "stream/ranges.h"
#include "stream/tally.h"

/* The runs of one main program. */
struct program_runs {
	struct tally records; /* and histograms, relative to the load address */
	uint64_t lowest_load;
};

struct sum {
	struct sink sink;
	enum grouping by; /* BY_ADDRESS keeps all; BY_FUNCTION and BY_LINE drop addresses */
	struct tally total;
	struct builds builds;
	struct coarsener coarsener;
	struct pairs program_keys; /* the length of a program's text, and its start within a page */
	VEC(struct program_runs *) programs;

	/* Of the current input. */
	const char *path;
	struct loaded_ranges ranges;
	struct tally waiting; /* records that cannot be added until it ends */
	VEC(struct frame) frames;
};

void sum_init(struct sum *sum, enum grouping by);
void sum_free(struct sum *sum);

/* Call these around each input. @path must outlive the sum. */
void sum_begin(struct sum *sum, const char *path);
int sum_end(struct sum *sum, struct error *err);

/* Add the sum @more of other inputs. */
int sum_absorb(struct sum *sum, struct sum *more, struct error *err);

bool sum_is_empty(const struct sum *sum);

/* Gather everything in sum->total. */
int sum_finish(struct sum *sum, struct error *err);

#endif
