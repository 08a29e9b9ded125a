/* A sink that adds up the samples on their way through it, to tell what share a filter kept. */
#ifndef PROF_FILTER_METER_H
#define PROF_FILTER_METER_H
#include "base/output.h"
#include "base/table.h"
#include "stream/record.h"

struct meter {
	struct sink sink;
	struct strings units;
	VEC(double) sums; /* by unit */
};

/* Returns the sink to feed. */
struct sink *meter_init(struct meter *meter, struct sink *next);
/* Add to @out how much of each unit of @all is in @kept: "12.5% of the cycles". */
void meter_compare(const struct meter *kept, const struct meter *all, struct output *out);
void meter_free(struct meter *meter);

#endif
