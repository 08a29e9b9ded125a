/* Who made a recorded call. Runtimes round the return address down, and see no tail calls. */
#ifndef PROF_BINARY_CALLSITE_H
#define PROF_BINARY_CALLSITE_H
#include "binary/binary.h"

struct callsite {
	uint64_t call; /* an address inside the call instruction, or else in its function */
	/*
	 * The function that jumped on to the callee, or if that is in doubt, the one that was
	 * called and led to it. NULL if neither is proved.
	 */
	struct symbol *tail;
	uint64_t jump; /* the address of that jump, or else of the function */
	uint32_t span; /* the number of the span that holds `call`, or NO_ID */
};

struct callsites;

struct callsites *callsites_create(struct binary *binary);
void callsites_destroy(struct callsites *sites); /* accepts NULL */

/* Optional: fetch the code at the @n call sites that come next. */
void callsites_prefetch(const struct callsites *sites, const uint64_t *from, size_t n);

/*
 * Settle a call whose return address is one of the @size from @from on. @callee is NULL if it is
 * unknown or in another module.
 */
struct callsite callsites_settle(struct callsites *sites, const struct symbol *callee,
				 uint64_t from, uint64_t size);

#endif
