/* The pointers that a loader fills in with functions' addresses: ELF's GOT, and PE's imports. */
#ifndef PROF_BINARY_SLOTS_H
#define PROF_BINARY_SLOTS_H
#include "binary/target.h"

struct slot {
	const char *name;  /* raw, and alive as long as the binary; or NULL */
	uint64_t function; /* its address, or its resolver's, if it is in this binary; or 0 */
};

struct slots {
	struct target target; /* complete with its GOT */
	bool imports;	      /* they are PE's */
	struct pairs addresses;
	VEC(struct slot) list;
};

/* What cannot be read is left out. */
void slots_load(struct slots *slots, struct binary *binary);
void slots_free(struct slots *slots);

/* Zeroed if @address is no slot: a variable, say, which the program may change. */
struct slot slots_at(const struct slots *slots, uint64_t address);

#endif
