/*
 * Address spaces: what a process has mapped at each address.
 *
 * An address space is never changed. Mapping something makes a new one that shares most of its
 * memory with the old. So a fork costs nothing, and an earlier state can still be searched.
 */
#ifndef PROF_FORMAT_COMMON_ADDRESS_SPACE_H
#define PROF_FORMAT_COMMON_ADDRESS_SPACE_H
#include "base/table.h"

/* An address space is known by its number in a struct address_spaces. This one is empty. */
#define ADDRESS_SPACE_EMPTY 0

/* The storage that related address spaces share. Zero it before use. */
struct address_spaces {
	VEC(struct space_node) nodes;
};

/*
 * Returns a copy of @space in which the addresses from @start up to @end have @mapping. That is any
 * number of the caller's, or NO_ID to unmap them.
 */
uint32_t address_space_map(struct address_spaces *spaces, uint32_t space, uint64_t start,
			   uint64_t end, uint32_t mapping);
/* The same for a mapping of unknown length, which reaches up to whatever comes next. */
uint32_t address_space_map_open(struct address_spaces *spaces, uint32_t space, uint64_t start,
				uint32_t mapping);
/* Returns @space without the mappings of unknown length that begin from @start up to @end. */
uint32_t address_space_unmap_open(struct address_spaces *spaces, uint32_t space, uint64_t start,
				  uint64_t end);

/* The mapping at @address, or NO_ID. */
uint32_t address_space_find(const struct address_spaces *spaces, uint32_t space, uint64_t address);

void address_spaces_free(struct address_spaces *spaces);

#endif
