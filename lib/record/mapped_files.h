/*
 * The files that the sampled processes have mapped. Each is opened as soon as it is seen and stays
 * open, so its samples get their names even if it is rebuilt or deleted during the run.
 */
#ifndef PROF_RECORD_MAPPED_FILES_H
#define PROF_RECORD_MAPPED_FILES_H
#include "format/common/collector.h"
#include "stream/unwinder.h"
#include "symbolize/search.h"

/* A line of /proc/PID/maps. */
struct maps_line {
	uint64_t start, end, offset;
	struct str file_id; /* the device and the inode, as text */
	uint64_t inode;
	struct str path; /* without any " (deleted)" */
	bool deleted;
};

struct recorded_module {
	uint32_t in_collector;
	uint32_t in_unwinder; /* NO_ID for generated code */
};

/* Zero it, and set the first three. */
struct mapped_files {
	struct collector *collector;
	struct search *search;
	struct unwinder *unwinder;

	struct strings keys;
	VEC(struct known_file {
		struct recorded_module module;
		struct elf_file as_opened; /* only to tell whether it has been written to */
	})
	by_key;
	VEC(struct module_binary {
		struct binary *binary; /* or null */
		bool has_samples;
	})
	binaries; /* by number in the collector */
	size_t bytes_copied;
};

/*
 * The module for @line, of the process @pid. Its files are reached through its thread @tid. Unless
 * @trust_inode, a known file is checked, since it may have been written over in place.
 */
struct recorded_module mapped_files_find(struct mapped_files *files, const struct maps_line *line,
					 uint32_t pid, uint32_t tid, bool trust_inode);

/* Note that @module has samples. Its binary is copied into memory, if it is small enough. */
void mapped_files_use(struct mapped_files *files, struct recorded_module module);

/* Keep the search from using a binary that has been written over. Call it before symbolizing. */
void mapped_files_drop_overwritten(struct mapped_files *files);

void mapped_files_free(struct mapped_files *files);

#endif
