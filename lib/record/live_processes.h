/*
 * What code each sampled process has mapped. It is read from /proc while the process runs: the
 * sampler holds the process back wherever a sample's mappings would otherwise be gone by then.
 */
#ifndef PROF_RECORD_LIVE_PROCESSES_H
#define PROF_RECORD_LIVE_PROCESSES_H
#include "record/mapped_files.h"
#include "runtime/sampler/session.h"

struct mapped_code {
	uint64_t start, end, offset;
	struct recorded_module module;
};

struct live_process {
	struct code_map map; /* for the unwinder */
	uint32_t pid;
	uint64_t seen_at; /* when its last sample was read; all times are in nanoseconds */
	char name[16];

	struct live_processes *owner;
	uint32_t tid; /* of its last sample */
	uint64_t address_space, session_address;
	VEC(struct mapped_code) ranges; /* by address */
	uint64_t read_at;
	uint64_t next_search; /* until then, an unknown caller does not make it reread maps */
	bool search_put_off;
};

/* Zero it, and set the first two. */
struct live_processes {
	struct mapped_files *files;
	const char *session_name;

	VEC(struct live_process *) list;
	uint64_t last_map_id, swept_at;
};

/* The process of @sample, with its mappings up to date. It lasts until the next call. */
struct live_process *live_processes_find(struct live_processes *processes,
					 const struct raw_sample *sample);

/* The code at @address, or null. */
const struct mapped_code *live_process_code_at(const struct live_process *process,
					       uint64_t address);

void live_processes_free(struct live_processes *processes);

#endif
