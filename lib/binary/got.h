/* The pointers that a loader fills in with functions' addresses: ELF's GOT, and PE's imports. */
#ifndef PROF_BINARY_GOT_H
#define PROF_BINARY_GOT_H
#include "binary/target.h"

struct got_entry {
	const char *name;  /* raw, and alive as long as the binary; or NULL */
	uint64_t function; /* its address, or its resolver's, if it is in this binary; or 0 */
};

struct got {
	struct target target; /* complete with its GOT */
	bool imports;	      /* they are PE's */
	struct pairs addresses;
	VEC(struct got_entry) list;
};

/* What cannot be read is left out. */
void got_load(struct got *got, struct binary *binary);
void got_free(struct got *got);

/* Zeroed if @address is no slot: a variable, say, which the program may change. */
struct got_entry got_entry_at(const struct got *got, uint64_t address);

#endif
