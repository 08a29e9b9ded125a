/* The sum of the arcs of many runs of one program. */
#ifndef PROF_MERGE_ARC_SUM_H
#define PROF_MERGE_ARC_SUM_H
#include "base/table.h"
#include "stream/counters.h"
#include "stream/ranges.h"

/* Zero it and set `total`. */
struct arc_sum {
	struct counters *total; /* has the arcs, and one histogram that gives their load address */
	struct table index;
	size_t sorted; /* how many of the first arcs are in the order that files use */
};

/* Add the arcs of @run, whose first histogram has the shape of the total's. */
int arc_sum_add(struct arc_sum *sum, const struct counters *run, struct error *err);
/* Make later runs quicker to add. Call it once most arcs have turned up. */
void arc_sum_sort(struct arc_sum *sum);
void arc_sum_free(struct arc_sum *sum);

/* Take the load address off @arc, if it belongs to the run in @range. */
static inline struct raw_arc arc_unshifted(struct raw_arc arc, const struct loaded_range *range)
{
	if (range_holds(range, arc.self) || range_holds(range, arc.from)) {
		arc.from -= range->bias;
		arc.self -= range->bias;
	}
	return arc;
}

#endif
