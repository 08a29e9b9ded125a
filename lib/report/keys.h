/* Keys for sort_keyed() that put a report's rows in order. */
#ifndef PROF_REPORT_KEYS_H
#define PROF_REPORT_KEYS_H
#include "base/cursor.h"
#include "base/output.h"
#include "base/sort.h"

/* Larger values first. The last two keys are left free, for what must follow every value. */
static inline uint64_t falling(u128 value)
{
	double number = to_double(value);
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return ~bits - 2;
}

/* Eight bytes of @name from @from on, in bytewise order. */
static inline uint64_t name_key(struct str name, size_t from)
{
	char bytes[8] = { 0 };

	if (name.len >= from + sizeof(bytes))
		return load_uint(name.p + from, sizeof(bytes), true);
	if (name.len > from)
		put_str(bytes, (struct str){ name.p + from, (name.len - from) % sizeof(bytes) });
	return load_uint(bytes, sizeof(bytes), true);
}

#endif
