/* Integers to and from text, strictly and without the cost of printf() and strtoull(). */
#ifndef PROF_BASE_NUMBER_H
#define PROF_BASE_NUMBER_H
#include <endian.h>
#include <stdint.h>

#include "base/simd.h"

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

/* Most counts and sizes have one digit, and most rates and lines four at most. */
ALWAYS_INLINE char *put_decimal(char *to, uint64_t value)
{
	if (value < 10) {
		*to = (char)('0' + value);
		return to + 1;
	}
	if (value < 100) {
		unsigned tens = (unsigned)value * 103 >> 10;

		to[0] = (char)('0' + tens);
		to[1] = (char)('0' + value - 10 * tens);
		return to + 2;
	}
	if (value >= 10000)
		return put_long_decimal(to, value);

	uint32_t hundreds = (uint32_t)value / 100,
		 pairs = hundreds | ((uint32_t)value - 100 * hundreds) << 16;
	uint32_t tens = pairs * 103 >> 10 & 0x000f000f, digits = tens | (pairs - 10 * tens) << 8;
	unsigned zeros = (unsigned)__builtin_ctz(digits) / 8;

	digits = htole32((digits + 0x30303030) >> 8 * zeros);
	memcpy(to, &digits, sizeof(digits));
	return to + 4 - zeros;
}

/* With "0x". */
static inline char *put_hex(char *to, uint64_t value)
{
	unsigned zeros = (unsigned)__builtin_clzll(value | 1) / 4;

	to[0] = '0';
	to[1] = 'x';
	simd_put_hex(to + 2, value << 4 * zeros);
	return to + 18 - zeros;
}

/* @scaled / 10^@decimals, with all its decimals, at the right of @width more bytes of room. */
char *put_fixed_right(char *to, u128 scaled, unsigned decimals, size_t width);

static inline char *put_fixed(char *to, u128 scaled, unsigned decimals)
{
	return put_fixed_right(to, scaled, decimals, 0);
}

/* Without trailing zeros or a bare point. */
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
