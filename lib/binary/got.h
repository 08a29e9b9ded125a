/* The pointers that the dynamic loader fills in: ELF's GOT, or PE's import address table. */
#ifndef PROF_BINARY_GOT_H
#define PROF_BINARY_GOT_H
#include "binary/target.h"

struct got_entry {
	const char *name;  /* raw, and alive as long as the binary; or null */
	uint64_t function; /* its address or its ifunc resolver's; 0 in another module */
};

struct got {
	struct target target; /* complete with its GOT */
	bool imports;	      /* it is PE's import table */
	struct pairs addresses;
	VEC(struct got_entry) list;
};

/* The first call reads it, and leaves out what cannot be read. It lives as long as @binary. */
const struct got *binary_got(struct binary *binary);
void got_destroy(struct got *got); /* accepts null */

/* Zeroed if @address is not in the table. It may be a variable, which the program can change. */
struct got_entry got_entry_at(const struct got *got, uint64_t address);

#endif
