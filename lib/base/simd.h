/* The vector operations that the hot loops use. SSE2 is part of every x86-64 processor. */
#ifndef PROF_BASE_SIMD_H
#define PROF_BASE_SIMD_H
#include <endian.h>
#include <stdint.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

#include "base/str.h"

/* No function reads more than this many bytes past what it is asked about, at any alignment. */
#define SIMD_BLOCK 64

typedef uint8_t bytes8 [[gnu::vector_size(8)]];
typedef uint8_t bytes16 [[gnu::vector_size(16)]];
typedef int8_t chars16 [[gnu::vector_size(16)]];
typedef uint16_t pairs8 [[gnu::vector_size(16)]];
typedef uint64_t halves2 [[gnu::vector_size(16)]];

static inline bytes16 simd_load(const void *from)
{
	bytes16 bytes;

	memcpy(&bytes, from, sizeof(bytes));
	return bytes;
}

/* One bit for each byte of a comparison's result. */
static inline unsigned simd_bits(bytes16 matches)
{
#ifdef __SSE2__
	return (unsigned)_mm_movemask_epi8((__m128i)matches);
#else
	halves2 halves = (halves2)(matches & (bytes16){ 1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16,
							32, 64, 128 });

	return (unsigned)(halves[0] * 0x0101010101010101 >> 56 |
			  halves[1] * 0x0101010101010101 >> 56 << 8);
#endif
}

static inline bytes16 simd_controls(bytes16 bytes)
{
	return (bytes16)((bytes < 0x20) | (bytes == 0x7f));
}

/* The bytes that are not printable ASCII. */
static inline bytes16 simd_not_printable(bytes16 bytes)
{
	return (bytes16)((chars16)(bytes + 1) <= ' ');
}

/* The first ASCII control byte from @at on. There must be one. */
ALWAYS_INLINE const char *simd_find_control(const char *at)
{
	for (;; at += SIMD_BLOCK) {
		uint64_t bits = simd_bits(simd_controls(simd_load(at)));

		if (__builtin_expect(bits != 0, 1))
			return at + __builtin_ctzll(bits);

		bytes16 second = simd_controls(simd_load(at + 16)),
			third = simd_controls(simd_load(at + 32)),
			fourth = simd_controls(simd_load(at + 48));

		if (simd_bits(second | third | fourth))
			return at + 16 +
			       __builtin_ctzll(simd_bits(second) | simd_bits(third) << 16 |
					       (uint64_t)simd_bits(fourth) << 32);
	}
}

/* The first '#', backslash or byte beyond ASCII from @at on, or a place at or past @end. */
static inline const char *simd_find_special(const char *at, const char *end)
{
	for (; at < end; at += SIMD_BLOCK) {
		bytes16 parts[SIMD_BLOCK / 16], any = {};

		for (size_t i = 0; i < SIMD_BLOCK / 16; i++) {
			bytes16 bytes = simd_load(at + 16 * i);

			parts[i] =
				(bytes16)((bytes == '#') | (bytes == '\\') | ((chars16)bytes < 0));
			any |= parts[i];
		}
		for (size_t i = 0; simd_bits(any); i++) {
			if (simd_bits(parts[i]))
				return at + 16 * i + __builtin_ctz(simd_bits(parts[i]));
		}
	}
	return at;
}

/* How many of the @most bytes before @a are equal to those before @b, counting back. */
static inline size_t simd_common_suffix(const char *a, const char *b, size_t most)
{
	size_t n = 0;

	for (; n + 16 <= most; n += 16) {
		unsigned differ =
			simd_bits((bytes16)(simd_load(a - n - 16) != simd_load(b - n - 16)));

		if (differ)
			return n + (size_t)__builtin_clz(differ << 16);
	}
	while (n < most && *(a - n - 1) == *(b - n - 1))
		n++;
	return n;
}

/* Read the hexadecimal digits at @at, 16 at most, and return how many there are. */
static inline unsigned simd_parse_hex(const char *at, uint64_t *value)
{
	bytes16 text = simd_load(at), letters = (bytes16)((text | 0x20) - 'a' < 6);
	unsigned n = (unsigned)__builtin_ctz(~simd_bits(letters | (bytes16)(text - '0' < 10)));
	pairs8 pairs = (pairs8)((text + (letters & 9)) & 15);

	pairs = BYTE_ORDER == LITTLE_ENDIAN ? pairs << 4 | pairs >> 8 : pairs >> 4 | pairs;
	*value = be64toh((uint64_t)__builtin_convertvector(pairs, bytes8)) >> ((64 - 4 * n) & 63);
	return n;
}

/* Write all 16 hexadecimal digits of @value. */
static inline void simd_put_hex(char *to, uint64_t value)
{
	pairs8 pairs = __builtin_convertvector((bytes8)htobe64(value), pairs8);
	bytes16 digits = (bytes16)(BYTE_ORDER == LITTLE_ENDIAN ? pairs >> 4 | pairs << 8
							       : pairs << 4 | pairs) &
			 15;

	digits += '0' + ((bytes16)((chars16)digits > 9) & ('a' - '9' - 1));
	memcpy(to, &digits, sizeof(digits));
}

/* Bit i is set if byte i of the block is not zero. */
static inline uint64_t simd_nonzero(const uint8_t *block)
{
	uint64_t bits = 0;

	for (unsigned at = 0; at < SIMD_BLOCK; at += 16)
		bits |= (uint64_t)simd_bits((bytes16)(simd_load(block + at) == 0)) << at;
	return ~bits;
}

#endif
