/* Integers to and from text, strictly and without the cost of printf() and strtoull(). */
#ifndef PROF_BASE_NUMBER_H
#define PROF_BASE_NUMBER_H
#include <endian.h>
#include <stdint.h>

#include "base/str.h"

typedef unsigned __int128 u128;

/* Room for any number that a put_ function writes, and for the bytes it may spoil after it. */
#define NUMBER_MAX 56

/* True if all of @text is digits, at least one, and the value fits. */
static inline bool parse_decimal(struct str text, uint64_t *value)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < text.len; i++) {
		unsigned digit = (unsigned char)text.p[i] - (unsigned)'0';

		if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
		    __builtin_add_overflow(sum, digit, &sum))
			return false;
	}
	*value = sum;
	return text.len;
}

/* Likewise for hexadecimal digits of either case, after an optional "0x". */
bool parse_hex(struct str text, uint64_t *value);

/* These write at @to, add no NUL and return the end. */
char *put_long_decimal(char *to, uint64_t value);

/* Most counts, sizes and rates have three digits at most. */
ALWAYS_INLINE char *put_decimal(char *to, uint64_t value)
{
	if (value >= 1000)
		return put_long_decimal(to, value);

	unsigned small = (unsigned)value, zeros = (unsigned)(small < 10) + (small < 100);
	uint32_t digits = small / 100 | small / 10 % 10 << 8 | small % 10 << 16;

	digits = htole32((digits + 0x303030) >> 8 * zeros);
	memcpy(to, &digits, sizeof(digits));
	return to + 3 - zeros;
}

/* With "0x". */
char *put_hex(char *to, uint64_t value);
/* @scaled / 10^@decimals, with all its decimals. */
char *put_fixed(char *to, u128 scaled, unsigned decimals);
/* The same without trailing zeros or a bare point. */
char *put_trimmed(char *to, u128 scaled, unsigned decimals);

/* 10^@n, for @n up to 19. */
uint64_t power_of_ten(unsigned n);

/* @value * @mul / @div rounded down, for @mul <= @div. Nothing overflows on the way. */
static inline u128 fraction_of(u128 value, uint64_t mul, uint64_t div)
{
	if (!(value >> 64))
		return value * mul / div;
	return value / div * mul + value % div * mul / div;
}

/* The same for wider numbers, of which the 64 leading bits count. @part is at most @whole. */
static inline u128 part_of(u128 value, u128 part, u128 whole)
{
	unsigned excess = whole >> 64 ? 64 - (unsigned)__builtin_clzll((uint64_t)(whole >> 64)) : 0;

	if (!value || part == whole)
		return value;
	return fraction_of(value, (uint64_t)(part >> excess), (uint64_t)(whole >> excess));
}

static inline double to_double(u128 value)
{
	return value >> 63 ? (double)value : (double)(int64_t)value;
}

#endif
