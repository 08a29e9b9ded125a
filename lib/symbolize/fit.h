/* Whether a histogram is of a binary, and where that binary was loaded. */
#ifndef PROF_SYMBOLIZE_FIT_H
#define PROF_SYMBOLIZE_FIT_H
#include "binary/binary.h"
#include "stream/facts.h"

/* Set *@shift to the load address left in @hist, or 0. Fails only if @hist proves @binary wrong. */
int histogram_fit(const struct histogram *hist, const struct binary *binary, uint64_t *shift,
		  struct error *err);

#endif
