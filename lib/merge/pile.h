/*
 * The fast way to add gmon files of one shape, as the ranks of a job are: bins are added a vector
 * at a time and arcs in a table of integers, and records are made only of the result.
 */
#ifndef PROF_MERGE_PILE_H
#define PROF_MERGE_PILE_H
#include "base/table.h"
#include "stream/counters.h"

struct pile {
	struct counters sum; /* its one histogram is where the first file's was */
	const char *path;    /* of the first file */
	uint32_t *bins;
	size_t additions; /* of histograms, which must stop before a bin can overflow */
	struct table arc_index;
	size_t in_order; /* how many of the first arcs are sorted as files list them */
};

/* Whether @file is of a kind that piles take. */
bool pile_suits(const struct counters *file);

/* Start an empty pile for files like @file. @path must outlive it. */
void pile_init(struct pile *pile, const struct counters *file, const char *path);
void pile_free(struct pile *pile);

/* Whether @file, which suits piles, has this one's shape and there is room for it. */
bool pile_takes(const struct pile *pile, const struct counters *file);
int pile_add(struct pile *pile, const struct counters *file, struct error *err);

/* Add all of @other. Returns 1, or 0 if it does not fit, or -1. */
int pile_absorb(struct pile *pile, const struct pile *other, struct error *err);

#endif
