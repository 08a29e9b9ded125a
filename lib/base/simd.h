/* The vector operations that the hot loops use. SSE2 is part of every x86-64 processor. */
#ifndef PROF_BASE_SIMD_H
#define PROF_BASE_SIMD_H
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* Each function reads this many bytes, at any alignment. */
#define SIMD_BLOCK 64

typedef uint8_t bytes16 __attribute__((vector_size(16)));

static inline bytes16 simd_load(const void *from)
{
	bytes16 bytes;

	memcpy(&bytes, from, sizeof(bytes));
	return bytes;
}

/* One bit for each byte of a comparison's result. */
static inline uint64_t simd_bits(bytes16 matches)
{
#ifdef __SSE2__
	return (uint16_t)_mm_movemask_epi8((__m128i)matches);
#else
	uint64_t bits = 0;

	for (unsigned i = 0; i < sizeof(matches); i++)
		bits |= (uint64_t)(matches[i] & 1) << i;
	return bits;
#endif
}

/* Bit i is set if byte i is an ASCII control byte. */
static inline uint64_t simd_controls(const char *block)
{
	uint64_t bits = 0;

	for (unsigned at = 0; at < SIMD_BLOCK; at += 16) {
		bytes16 bytes = simd_load(block + at);

		bits |= simd_bits((bytes16)((bytes < 0x20) | (bytes == 0x7f))) << at;
	}
	return bits;
}

/* Bit i is set if byte i is not zero. */
static inline uint64_t simd_nonzero(const uint8_t *block)
{
	uint64_t bits = 0;

	for (unsigned at = 0; at < SIMD_BLOCK; at += 16)
		bits |= simd_bits((bytes16)(simd_load(block + at) != 0)) << at;
	return bits;
}

static inline bool simd_all_zero(const uint8_t *block)
{
	bytes16 any = simd_load(block) | simd_load(block + 16) | simd_load(block + 32) |
		      simd_load(block + 48);

	return !simd_bits((bytes16)(any != 0));
}

#endif
