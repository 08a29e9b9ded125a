/* Gathering a profile into the tables of a gmon file. Whatever gmon cannot hold is refused. */
#ifndef PROF_FORMAT_GMON_GATHER_H
#define PROF_FORMAT_GMON_GATHER_H
#include "format/gmon/binning.h"
#include "stream/counters.h"
#include "stream/tally.h"

struct gmon_output {
	struct binning binning;
	struct counters tables; /* the arcs and blocks, the pointer width and the byte order */
	struct unit unit;	/* of the samples; it has no name until one is seen */
	struct str module;
	bool has_module;
};

/* Call gmon_output_free() after either, even if it fails. @counters must have one histogram. */
int gmon_gather_tally(struct gmon_output *file, struct tally *tally, struct error *err);
int gmon_gather_counters(struct gmon_output *file, const struct counters *counters,
			 struct error *err);
void gmon_output_free(struct gmon_output *file);

#endif
