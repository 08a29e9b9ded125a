/*
 * Address spaces: what is mapped where. A space never changes; mapping something makes a new one
 * that shares most of the old. So a fork costs nothing, and every past state can still be searched.
 */
#ifndef PROF_FORMAT_COMMON_ADDRESS_SPACE_H
#define PROF_FORMAT_COMMON_ADDRESS_SPACE_H
#include "base/table.h"

/* A space is a number in its struct spaces. This one is empty. */
#define SPACE_EMPTY 0

/* Holds no spaces but the empty one when zeroed. */
struct spaces {
	VEC(struct space_node) nodes;
};

/* @space with the caller's number @mapping in place of whatever lay from @start up to @end. */
uint32_t space_map(struct spaces *spaces, uint32_t space, uint64_t start, uint64_t end,
		   uint32_t mapping);
/* The same for a mapping of unknown length, which reaches up to whatever comes next. */
uint32_t space_map_open(struct spaces *spaces, uint32_t space, uint64_t start, uint32_t mapping);
/* @space without the mappings of unknown length that start from @start up to @end. */
uint32_t space_unmap_open(struct spaces *spaces, uint32_t space, uint64_t start, uint64_t end);

/* The mapping at @address, or NO_ID. */
uint32_t space_find(const struct spaces *spaces, uint32_t space, uint64_t address);

void spaces_free(struct spaces *spaces);

#endif
