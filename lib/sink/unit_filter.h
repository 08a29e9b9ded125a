/* A sink that passes on the samples of one unit. Arcs, blocks and facts always pass. */
#ifndef PROF_SINK_UNIT_FILTER_H
#define PROF_SINK_UNIT_FILTER_H
#include "stream/tally.h"

/* What passes if the user names no unit. */
enum unit_choice {
	ALL_UNITS,
	/*
	 * The profile's default, or else its only unit. All names of CPU time count as one unit, so
	 * the next sink must convert them (stream/clocks.h).
	 */
	DEFAULT_UNIT,
};

struct unit_filter {
	struct sink sink;
	struct str wanted;
	struct strings units;	 /* of all samples */
	struct strings defaults; /* what "#default" facts named */
	uint32_t last_unit;
	bool last_passes;
	struct str chosen; /* the unit of the first sample that passed; empty until then */
	struct tally held; /* samples of other units, until it is clear that the default has some */
};

/*
 * Keep the samples whose unit is called @wanted, or if that is null those of @choice. Returns the
 * sink to feed, which is @next itself if everything passes.
 */
struct sink *unit_filter_init(struct unit_filter *filter, const char *wanted,
			      enum unit_choice choice, struct sink *next);
/*
 * Call it after the last record. Fails if there were samples but none of the wanted unit, or if
 * there were several units and no default. Warns if a default left samples out.
 */
int unit_filter_finish(struct unit_filter *filter, struct error *err);
void unit_filter_free(struct unit_filter *filter);

#endif
