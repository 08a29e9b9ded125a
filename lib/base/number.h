/* Integers to and from text, strictly and without the cost of printf() and strtoull(). */
#ifndef PROF_BASE_NUMBER_H
#define PROF_BASE_NUMBER_H
#include <stdint.h>

#include "base/str.h"

typedef unsigned __int128 u128;

/* Room for any number that a put_ function writes. */
#define NUMBER_MAX 48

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
char *put_decimal(char *to, uint64_t value);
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
	uint64_t product;

	if (!(value >> 64) && !__builtin_mul_overflow((uint64_t)value, mul, &product))
		return product / div;
	return value / div * mul + value % div * mul / div;
}

#endif
