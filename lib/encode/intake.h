/* Collecting the records that are to be encoded. */
#ifndef PROF_ENCODE_INTAKE_H
#define PROF_ENCODE_INTAKE_H
#include "stream/tally.h"

struct intake {
	struct sink sink;
	struct tally tally;
	struct str unit; /* if not empty, samples of other units are left out */
	struct names left_out;
	bool unit_seen;
};

void intake_init(struct intake *intake, struct str unit);
/* Sort the tally. Fails if there were samples, but none of the chosen unit. */
int intake_finish(struct intake *intake, struct error *err);
void intake_free(struct intake *intake);

#endif
