/* What a gmon file that is to be written will hold. Whatever the format cannot hold is refused. */
#ifndef PROF_FORMAT_GMON_CONTENTS_H
#define PROF_FORMAT_GMON_CONTENTS_H
#include "format/gmon/grid.h"
#include "stream/counters.h"
#include "stream/tally.h"

struct contents {
	struct grid grid;
	struct counters calls; /* arcs, blocks and the target */
	struct unit unit;      /* of the samples; it has no name until one is seen */
	struct str module;
	bool has_module;
};

/* Call contents_free() after either, even if it fails. @counters must have one histogram. */
int contents_of_tally(struct contents *file, struct tally *tally, struct error *err);
int contents_of_counters(struct contents *file, const struct counters *counters, struct error *err);
void contents_free(struct contents *file);

#endif
