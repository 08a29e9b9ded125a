/* Records added up by function, line, file, module, address or label, for the reports. */
#ifndef PROF_ANALYSIS_PROFILE_H
#define PROF_ANALYSIS_PROFILE_H
#include "analysis/node_patterns.h"
#include "analysis/nodes.h"

/* @profile must not move afterwards. */
void profile_init(struct profile *profile, const struct profile_options *options);
/* Call it after the last record. Fails if the options name a unit or label that none has. */
int profile_finish(struct profile *profile, struct error *err);
/* The measure in the profile's default unit, or else the first. */
const struct measure *profile_default_measure(const struct profile *profile);
/* Free the indexes, to make room for a report. No node or record may be added afterwards. */
void profile_seal(struct profile *profile);
void profile_free(struct profile *profile);

#endif
