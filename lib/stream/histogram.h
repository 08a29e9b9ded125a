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
	bool rebinned;	 /* its samples have other bins now; the range still holds */
};

/* 4 if every bin is exactly that wide, as is usual and saves a division. Otherwise 0. */
static inline uint64_t histogram_bin_width(const struct histogram *hist)
{
	bool is_usual =
		hist->scale ? hist->scale == 32768 : hist->high - hist->low == 4 * hist->bins;

	return is_usual ? 4 : 0;
}

/* The first address of @bin, which may be one past the last. */
uint64_t histogram_bin_start(const struct histogram *hist, uint64_t bin);
/* The bin of @address, which is not below hist->low. It may be past the last. */
uint64_t histogram_bin_of(const struct histogram *hist, uint64_t address);

#endif
