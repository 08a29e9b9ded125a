/* What a histogram's range says of a binary: whether it is the profiled one, and its load bias. */
#ifndef PROF_SYMBOLIZE_LOAD_BIAS_H
#define PROF_SYMBOLIZE_LOAD_BIAS_H
#include "binary/binary.h"
#include "stream/record.h"

/*
 * Set *@bias to what must be taken off the addresses of @hist's run to get link-time addresses.
 * Fails only if @hist proves @binary wrong.
 */
int load_bias_find(const struct histogram *hist, const struct binary *binary, uint64_t *bias,
		   struct error *err);

/* Whether @binary is a library whose pages of code are @hist's range, as under LD_PROFILE. */
bool fits_ld_profile(const struct histogram *hist, const struct binary *binary);

#endif
