/* Telling the padding between functions from code that has no symbol. */
#ifndef PROF_BINARY_PADDING_H
#define PROF_BINARY_PADDING_H
#include "binary/binary.h"

/*
 * Where the padding ends in a gap between symbols, which runs from @start to @end in @section.
 * Returns @end if the gap holds no code.
 */
uint64_t padding_end(const struct binary *binary, const struct section *section, uint64_t start,
		     uint64_t end);

/* How many bytes at the start of each function are not instructions. */
unsigned entry_mask_size(const struct binary *binary);

#endif
