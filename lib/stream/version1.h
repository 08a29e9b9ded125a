/*
 * A sink that brings the offsets of a version 1 stream up to date. There an offset was always
 * written "+0x", and the "base" key of its module's "#module" line gave the anchor. That line may
 * come after the records, so records wait for it, added up, until the end of the stream.
 */
#ifndef PROF_STREAM_VERSION1_H
#define PROF_STREAM_VERSION1_H
#include "stream/tally.h"

struct version1 {
	struct sink sink;
	struct strings modules;	 /* those whose line has come */
	VEC(struct str) anchors; /* by module */
	struct tally waiting;
	VEC(struct frame) frames;
};

void version1_init(struct version1 *upgrade, struct sink *next);
/* Pass on the records that waited. */
int version1_finish(struct version1 *upgrade, struct error *err);
void version1_free(struct version1 *upgrade);

#endif
