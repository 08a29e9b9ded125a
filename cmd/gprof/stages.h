/* The command line of each filter that a request calls for. Words last as long as the request. */
#ifndef PROF_GPROF_STAGES_H
#define PROF_GPROF_STAGES_H
#include "gprof/pipeline.h"
#include "gprof/request.h"

/* One run of a report. BSD's order puts the flat profile between the graph and its index. */
enum part {
	PART_ENTRIES,
	PART_FLAT,
	PART_INDEX,
	PART_GRAPH,
	PART_COUNTS,
	PART_SOURCE,
	PARTS,
};

bool part_is_wanted(const struct request *request, enum part part);

/* prof-decode and prof-symbolize. */
void add_profile_stages(struct pipeline *pipeline, const struct request *request);
/* prof-calls, and prof-symbolize if lines are needed. */
void add_calls_stages(struct pipeline *pipeline, const struct request *request);
void add_merge_stage(struct pipeline *pipeline, const struct request *request);
/* The symspecs have been offered every frame. */
void add_report_stage(struct pipeline *pipeline, struct request *request, enum part part);

#endif
