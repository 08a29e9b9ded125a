/*
 * The stack unwinder, for x86-64 and AArch64 on any host. stream/unwinder.h is its interface.
 *
 * rules.h finds and remembers the rule for each address: from the binary's tables (tables.h), or
 * else from the machine's conventions (abi.h). step.h applies one rule to the registers.
 */
#ifndef PROF_UNWIND_UNWIND_H
#define PROF_UNWIND_UNWIND_H
#include "stream/unwinder.h"
#include "symbolize/search.h"

/* It finds binaries through @search, which must outlive it. One thread may use it at a time. */
struct unwinder *unwinder_create(struct search *search);
void unwinder_destroy(struct unwinder *unwinder); /* accepts null */

#endif
