/*
 * Proving from a gmon file's arcs that a program is another build.
 *
 * For each callee, glibc records the address that its call of mcount returns to. In the profiled
 * build, a call instruction ends there.
 */
#ifndef PROF_SYMBOLIZE_MCOUNT_CHECK_H
#define PROF_SYMBOLIZE_MCOUNT_CHECK_H
#include "binary/binary.h"
#include "stream/record.h"

/* Whether @arc is as glibc recorded it: counted, not yet named, and with a rounded call site. */
static inline bool is_glibc_arc(const struct record *arc, const struct binary *binary)
{
	return arc->count && !arc->frames[0].function.len &&
	       arc->frames[1].size == 2 * (uint64_t)binary->pointer;
}

/* Check one callee's @address now. */
int mcount_check_address(const struct binary *binary, uint64_t address, struct error *err);

/*
 * Check @address, which lies in @function, or in none if that is null. Callees come in no order,
 * and reading their code would be slow, so the usual case is only noted for mcount_check_finish().
 */
static inline int mcount_check(const struct binary *binary, struct symbol *function,
			       uint64_t address, struct error *err)
{
	if (function && !function->mcount_end && address - function->address <= UINT16_MAX)
		function->mcount_end = (uint16_t)(address - function->address);
	if (function && function->address + function->mcount_end == address)
		return 0;
	return mcount_check_address(binary, address, err);
}

/* Check the addresses that were noted. */
int mcount_check_finish(const struct binary *binary, struct error *err);

#endif
