/* Integers to and from text, strictly and without the cost of printf() and strtoull(). */
#ifndef PROF_BASE_NUMBER_H
#define PROF_BASE_NUMBER_H
#include <endian.h>
#include <stdckdint.h>
#include <stdint.h>

#include "base/simd.h"

typedef unsigned __int128 u128;

/* Room for any number that a put_ function writes, and for the bytes it may spoil after it. */
#define NUMBER_MAX 56

/* Read the digits at @text, @most at most. Returns how many there are, or 0 if they overflow. */
ALWAYS_INLINE size_t parse_digits(const char *text, size_t most, uint64_t *value)
{
	uint64_t sum = 0;
	size_t n = 0;

	for (unsigned digit; n < most && (digit = (unsigned char)text[n] - (unsigned)'0') <= 9;
	     n++) {
		if (ckd_mul(&sum, sum, 10) || ckd_add(&sum, sum, digit))
			return 0;
	}
	*value = sum;
	return n;
}

/* True if all of @text is digits, at least one, and the value fits. */
static inline bool parse_decimal(struct str text, uint64_t *value)
{
	uint64_t sum = 0;

	if (parse_digits(text.p, text.len, &sum) < text.len)
		return false;
	*value = sum;
	return text.len;
}

/* Likewise for hexadecimal digits of either case, after an optional "0x". */
bool parse_hex(struct str text, uint64_t *value);

/* These write at @to, add no NUL and return the end. */
char *put_long_decimal(char *to, uint64_t value);

/* Most counts and sizes have one or two digits. */
ALWAYS_INLINE char *put_decimal(char *to, uint64_t value)
{
	if (value >= 100)
		return put_long_decimal(to, value);

	unsigned tens = (unsigned)value / 10;

	*to = (char)('0' + tens);
	to += tens > 0;
	*to = (char)('0' + value - 10 * tens);
	return to + 1;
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
