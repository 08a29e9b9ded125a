/*
 * The processes of a recording: what each has mapped, and what its threads are called. A reader
 * reports forks, execs, mappings and names in the order in which they happened.
 */
#ifndef PROF_FORMAT_COMMON_PROCESSES_H
#define PROF_FORMAT_COMMON_PROCESSES_H
#include "format/common/address_space.h"
#include "format/common/collector.h"

/* The process whose address space is the kernel's. */
#define KERNEL_PID UINT32_MAX

/* A process has an address space, and it and each of its threads have a name. */
struct process_state {
	uint32_t space;
	struct str name;
};

/* Empty when zeroed. */
struct processes {
	struct address_spaces spaces;
	VEC(struct module_mapping) mappings; /* the address spaces hold indexes into this */
	struct pairs ids;		     /* process and thread ids, which share one range */
	VEC(struct process_state) by_id;
	struct strings names;
	struct process_state kernel; /* that of KERNEL_PID, which every sample asks for */
};

void processes_free(struct processes *processes);

/* Map the addresses from @start up to @end. If @mapping is null, unmap them. */
void processes_map(struct processes *processes, uint32_t pid, uint64_t start, uint64_t end,
		   const struct module_mapping *mapping);
/* Map from @start up to whatever is mapped next, for a format that records no lengths. */
void processes_map_open(struct processes *processes, uint32_t pid, uint64_t start,
			const struct module_mapping *mapping);
/* Remove the mappings of that kind which begin from @start up to @end. */
void processes_unmap_open(struct processes *processes, uint32_t pid, uint64_t start, uint64_t end);

/* Give @pid the address space @space: the empty one for an exec, or its parent's for a fork. */
void processes_set_space(struct processes *processes, uint32_t pid, uint32_t space);
void processes_set_name(struct processes *processes, uint32_t tid, struct str name);

/* The present state of a process or a thread. One that is not known has no mappings and no name. */
static inline struct process_state processes_get(const struct processes *processes, uint32_t id)
{
	if (id == KERNEL_PID)
		return processes->kernel;

	uint32_t index = pairs_find(&processes->ids, id, 0);

	return index == NO_ID ? (struct process_state){} : processes->by_id.v[index];
}

/* What @space, which may be an old one, has at @address. Null if nothing. */
const struct module_mapping *processes_mapping(const struct processes *processes, uint32_t space,
					       uint64_t address);

#endif
