/* What a frame is called in a report. */
#ifndef PROF_ANALYSIS_NAMING_H
#define PROF_ANALYSIS_NAMING_H
#include "base/output.h"
#include "sink/coarsen.h"

/* Whether the groups are places inside functions. Those get no time from their callees. */
static inline bool is_by_place(enum grouping by)
{
	return by == BY_LINE || by == BY_ADDRESS;
}

/*
 * The name of @frame's group within its module: part of the frame, or text in @scratch. A frame
 * with no line goes by its function, and one with no function by its address.
 */
struct str group_name(const struct frame *frame, enum grouping by, struct output *scratch);

#endif
