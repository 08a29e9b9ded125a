/*
 * Finding which instruction made a recorded call.
 *
 * A runtime rounds the return address down, so a call site is a small range. It also misses tail
 * calls: if main calls f and f jumps to g, it records that main called g.
 */
#ifndef PROF_BINARY_CALLSITE_H
#define PROF_BINARY_CALLSITE_H
#include "binary/calls.h"

/* The code of a wider range is not looked at. */
#define CALLSITE_WIDEST 64

struct callsite {
	uint64_t call; /* an address inside the call instruction, or else in its function */
	/*
	 * The function that jumped to the callee, or null. If several may have made the last jump,
	 * it is the one that `call` calls.
	 */
	struct symbol *tail;
	uint64_t jump; /* the address of that jump, or else of `tail` */
};

struct callsites;

struct callsites *callsites_create(struct binary *binary);
void callsites_destroy(struct callsites *sites); /* accepts null */

/*
 * Find the call of @callee that returns to one of the @size addresses from @from on. @callee is
 * null if it is unknown or in another module.
 */
struct callsite callsites_resolve(struct callsites *sites, const struct symbol *callee,
				  uint64_t from, uint64_t size);

/* Start to fetch the code of the call site at @from, which comes soon. */
void callsites_prefetch(const struct callsites *sites, uint64_t from);

/* Copy to @calls all the calls that return to that range, and count them. */
size_t callsites_list(struct callsites *sites, uint64_t from, uint64_t size,
		      struct call calls[static CALLSITE_WIDEST]);

/* False only if @binary has code at @address, and no call instruction ends there. */
bool may_follow_call(const struct binary *binary, uint64_t address);

#endif
