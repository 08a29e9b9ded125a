/* What a decoder needs to know of a binary. */
#ifndef PROF_BINARY_TARGET_H
#define PROF_BINARY_TARGET_H
#include "binary/binary.h"
#include "machine/decoder.h"

/* Its instruction set and byte order, without its GOT. */
static inline struct target binary_target(const struct binary *binary)
{
	return (struct target){ .machine = machine_find(binary->machine),
				.flags = binary->machine_flags,
				.pointer = binary->pointer,
				.big_endian = binary->big_endian };
}

/* What @section, which may be null, holds from @start to @end. Empty if it has no bytes. */
static inline struct region section_region(const struct section *section, uint64_t start,
					   uint64_t end)
{
	if (!section || !section->bytes)
		return (struct region){ start, 0, nullptr };
	return (struct region){ start, MIN(end, section->address + section->size) - start,
				section->bytes + (start - section->address) };
}

#endif
