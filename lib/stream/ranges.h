/*
 * The addresses at which the main program was loaded in each run. A stream may hold several runs,
 * and a record's address tells which it is of.
 */
#ifndef PROF_STREAM_RANGES_H
#define PROF_STREAM_RANGES_H
#include "base/mem.h"
#include "base/sort.h"
#include "stream/record.h"

struct loaded_range {
	uint64_t low, high;
	uint64_t bias; /* the run's addresses less their link-time addresses */
	void *owner;
};

/* Empty when zeroed. */
struct loaded_ranges {
	VEC(struct loaded_range) list; /* sorted */
};

/* Fails if @range overlaps one with another bias, as records could then be of either run. */
int ranges_add(struct loaded_ranges *ranges, struct loaded_range range, struct error *err);

static inline bool range_holds(const struct loaded_range *range, uint64_t address)
{
	return address >= range->low && address <= range->high; /* a return address may end it */
}

/* Whether @frame's address may still include the load bias of the main program. */
static inline bool frame_may_be_loaded(const struct frame *frame)
{
	return !frame->module.len && frame->address_kind == ADDRESS_LINKED;
}

/* The range that holds a frame of @rec, or null. Sets *@wanted if it has one of the program. */
static inline const struct loaded_range *ranges_find(const struct loaded_ranges *ranges,
						     const struct record *rec, bool *wanted)
{
	*wanted = false;
	for (const struct frame *frame = rec->frames; frame < rec->frames + rec->depth; frame++) {
		if (!frame_may_be_loaded(frame))
			continue;

		size_t n = vec_count_up_to(&ranges->list, frame->address);

		*wanted = true;
		if (n && range_holds(&ranges->list.v[n - 1], frame->address))
			return &ranges->list.v[n - 1];
	}
	return nullptr;
}

#endif
