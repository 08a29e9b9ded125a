/* A binary's DWARF units: which one holds an address, and reading them on all processors. */
#ifndef PROF_BINARY_UNITS_H
#define PROF_BINARY_UNITS_H
#include "binary/unit.h"

#define UNIT_WORKERS 8

struct units {
	const struct binary *binary;
	bool inlines;
	Dwarf *dwarf; /* for the calling thread's own questions */
	VEC(struct compile_unit) list;
	struct spans at; /* numbers in `list` */
	/* By symbol, once its unit is loaded: the line that it starts at, or 0. */
	struct entry {
		uint32_t line, file;
	} * entries;

	Elf *elf;
	bool has_shared_file;
	/* A handle serves one thread at a time, and keeps every row that it has read. */
	struct worker {
		Dwarf *dwarf;
		size_t rows;
	} workers[UNIT_WORKERS];
	VEC(struct compile_unit *) wanted;
	struct parallel *loading; /* of `wanted`, or NULL */
};

/* False if @binary has no DWARF. Close @units in any case, and do not move it. */
bool units_open(struct units *units, struct binary *binary, bool inlines);
void units_close(struct units *units);
/* Why that was false, and what to do about it. */
const char *units_why_none(struct binary *binary);

/* Say that the unit at @address will be needed. */
void units_want(struct units *units, uint64_t address);
/* Load @unit, which is not loaded yet. Other threads go on to the rest of those that are wanted. */
void units_await(struct units *units, struct compile_unit *unit);
/* Start those threads, and wait for them. */
void units_start_loading(struct units *units);
void units_finish_loading(struct units *units);

#endif
