/* Keys for sort_keyed() that put a report's rows in order. */
#ifndef PROF_REPORT_KEYS_H
#define PROF_REPORT_KEYS_H
#include "base/number.h"
#include "base/sort.h"

/* Larger values first. The last two keys are left free, for what must follow every value. */
static inline uint64_t falling(u128 value)
{
	double number = to_double(value);
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return ~bits - 2;
}

#endif
