#include "base/number.h"

#define EIGHT_DIGITS 100000000

bool parse_hex(struct str text, uint64_t *value)
{
	/* A digit's value, with bit 4 set to tell it from the bytes that are no digit. */
	static const uint8_t digits[256] = {
		['0'] = 16, 17, 18, 19, 20, 21,		22, 23, 24, 25, ['A'] = 26,
		27,	    28, 29, 30, 31, ['a'] = 26, 27, 28, 29, 30, 31,
	};
	uint64_t sum = 0;
	unsigned valid = 16;

	if (text.len > 2 && text.p[0] == '0' && (text.p[1] | 0x20) == 'x')
		text = str_from(text, 2);
	while (text.len > 16 && text.p[0] == '0')
		text = str_from(text, 1);
	for (size_t i = 0; i < text.len; i++) {
		unsigned digit = digits[(unsigned char)text.p[i]];

		valid &= digit;
		sum = sum << 4 | (digit & 15);
	}
	*value = sum;
	return valid && text.len && text.len <= 16;
}

uint64_t power_of_ten(unsigned n)
{
	static const uint64_t powers[] = { 1,
					   10,
					   100,
					   1000,
					   10000,
					   100000,
					   1000000,
					   10000000,
					   100000000,
					   1000000000,
					   10000000000,
					   100000000000,
					   1000000000000,
					   10000000000000,
					   100000000000000,
					   1000000000000000,
					   10000000000000000,
					   100000000000000000,
					   1000000000000000000,
					   10000000000000000000u };

	return powers[n];
}

/* The eight digits of @value, which is below 10^8, one in each byte and the first one lowest. */
static uint64_t spread_digits(uint64_t value)
{
	uint64_t x = value / 10000 | value % 10000 << 32;
	uint64_t hundreds = x * 10486 >> 20 & 0x0000007f0000007f;

	x = hundreds | (x - 100 * hundreds) << 16;

	uint64_t tens = x * 103 >> 10 & 0x000f000f000f000f;

	return tens | (x - 10 * tens) << 8;
}

/* The last @n of those digits. It writes eight bytes. */
static char *put_spread(char *to, uint64_t digits, unsigned n)
{
	digits = htole64((digits + 0x3030303030303030) >> (64 - 8 * n));
	memcpy(to, &digits, sizeof(digits));
	return to + n;
}

/* The last @n digits of @value, at least one. */
static char *put_digits(char *to, uint64_t value, unsigned n)
{
	for (unsigned part; n; n -= part) {
		part = (n - 1) % 8 + 1;
		to = put_spread(to,
				spread_digits((n > 8 ? value / power_of_ten(n - part) : value) %
					      EIGHT_DIGITS),
				part);
	}
	return to;
}

char *put_long_decimal(char *to, uint64_t value)
{
	if (value < EIGHT_DIGITS) {
		uint64_t digits = spread_digits(value);

		return put_spread(to, digits,
				  8 - (unsigned)__builtin_ctzll(digits | 1ULL << 56) / 8);
	}

	unsigned n = 9;

	while (n < 20 && value >= power_of_ten(n))
		n++;
	return put_digits(to, value, n);
}

static char *put_long_fixed(char *to, u128 scaled, unsigned decimals)
{
	uint64_t one = power_of_ten(decimals);
	u128 whole = scaled >> 64 ? scaled / one : (uint64_t)scaled / one;

	if (whole >> 64) {
		to = put_decimal(to, (uint64_t)(whole / power_of_ten(19)));
		to = put_digits(to, (uint64_t)(whole % power_of_ten(19)), 19);
	} else {
		to = put_decimal(to, (uint64_t)whole);
	}
	if (!decimals)
		return to;
	*to++ = '.';
	return put_digits(to, (uint64_t)(scaled - whole * one), decimals);
}

char *put_fixed_right(char *to, u128 scaled, unsigned decimals, size_t width)
{
	if (scaled >= EIGHT_DIGITS || decimals >= 8) {
		char text[NUMBER_MAX];

		return put_aligned(to, str_between(text, put_long_fixed(text, scaled, decimals)),
				   width);
	}

	uint64_t digits = spread_digits((uint64_t)scaled), whole = digits << 8 * decimals;
	unsigned n = 8 - (unsigned)__builtin_ctzll(whole | 1ULL << 56) / 8;

	to = put_spread(put_padding(to, n + decimals + (decimals > 0), width), whole, n);
	if (!decimals)
		return to;
	*to++ = '.';
	return put_spread(to, digits, decimals);
}

char *put_trimmed(char *to, u128 scaled, unsigned decimals)
{
	to = put_fixed(to, scaled, decimals);
	if (!decimals)
		return to;
	while (to[-1] == '0')
		to--;
	return to - (to[-1] == '.');
}
