/*
 * A sum of gmon files that have one histogram shape, as the ranks of a job do. Their tables are
 * added as arrays of integers, which is far quicker than making a record of every bin and arc.
 */
#ifndef PROF_MERGE_GMON_SUM_H
#define PROF_MERGE_GMON_SUM_H
#include "stream/counters.h"

struct gmon_sum;

/* An empty sum for files like @file, or null if that is of a kind that must be added as records. */
struct gmon_sum *gmon_sum_create(const struct counters *file);
/* Accepts null. */
void gmon_sum_destroy(struct gmon_sum *sum);

/* These two return 1, or 0 if the shapes differ or a bin could overflow, or -1. */
int gmon_sum_add(struct gmon_sum *sum, const struct counters *file, struct error *err);
int gmon_sum_absorb(struct gmon_sum *sum, const struct gmon_sum *other, struct error *err);

/* The result, at the lowest load address of the files. Nothing may be added afterwards. */
const struct counters *gmon_sum_finish(struct gmon_sum *sum);

#endif
