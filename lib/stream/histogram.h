/* The shape of a gmon histogram: which addresses each bin covers. */
#ifndef PROF_STREAM_HISTOGRAM_H
#define PROF_STREAM_HISTOGRAM_H
#include "stream/count.h"

/* Who chose a histogram's range, which decides what it proves about the program. */
enum histogram_origin {
	ORIGIN_CHOSEN,	   /* proves nothing: one of several ranges, or made from records */
	ORIGIN_GNU,	   /* the only range in a GNU file */
	ORIGIN_BSD,	   /* the only range in a BSD file */
	ORIGIN_LD_PROFILE, /* the text of the library that LD_PROFILE named */
};

struct histogram {
	struct str module;
	uint64_t low, high;
	uint64_t bins;
	struct unit unit;
	uint32_t scale; /* glibc's, in 1/65536; 0 if the bins are spread evenly */
	enum histogram_origin origin;
	bool whole_text; /* a C library made it, so it spans the program's text exactly */
	bool rebinned;	 /* the samples are in other bins now, but its range still identifies the
			    program */
};

/* 4 if every bin is exactly 4 bytes wide, as is usual, so that no division is needed. Otherwise 0.
 */
static inline uint64_t histogram_bin_width(const struct histogram *hist)
{
	return (hist->scale ? hist->scale == 32768 : hist->high - hist->low == 4 * hist->bins) ? 4
											       : 0;
}

/* The first address of @bin, which may be one past the last. */
uint64_t histogram_bin_start(const struct histogram *hist, uint64_t bin);
/* The bin of @address, which is not below hist->low. It may be past the last. */
uint64_t histogram_bin_of(const struct histogram *hist, uint64_t address);

#endif
