/* Adding samples, arcs and blocks to the tables of a profile. */
#ifndef PROF_ANALYSIS_RECORDS_H
#define PROF_ANALYSIS_RECORDS_H
#include "analysis/model.h"

/* The @n @records are one batch. */
int profile_add_records(struct profile *profile, const struct record *records, size_t n,
			struct error *err);

#endif
