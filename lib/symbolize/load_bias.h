/* What a histogram's range says of a binary: whether it is the profiled one, and its load bias. */
#ifndef PROF_SYMBOLIZE_LOAD_BIAS_H
#define PROF_SYMBOLIZE_LOAD_BIAS_H
#include "binary/binary.h"
#include "stream/facts.h"

/*
 * Set *@bias to what must be taken off the addresses of @hist's run to get link-time addresses.
 * Fails only if @hist proves @binary wrong.
 */
int load_bias_find(const struct histogram *hist, const struct binary *binary, uint64_t *bias,
		   struct error *err);

/* Whether @hist spans the pages of @binary's code, as the range of an LD_PROFILE file does. */
bool histogram_spans_code_pages(const struct histogram *hist, const struct binary *binary);

#endif
