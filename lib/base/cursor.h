/*
 * A checked position in binary input. Reading past the end yields zeros and sets `overrun`, so a
 * reader takes all the fields of a record and then asks cursor_check() once.
 */
#ifndef PROF_BASE_CURSOR_H
#define PROF_BASE_CURSOR_H
#include <endian.h>
#include <stdint.h>

#include "base/error.h"
#include "base/str.h"

#define HOST_BIG_ENDIAN (BYTE_ORDER == BIG_ENDIAN)

struct cursor {
	const char *path;
	const uint8_t *data; /* offset 0 of the file */
	size_t at, end;
	bool big_endian;
	bool overrun;
};

/* The unsigned integer of 1, 2, 4 or 8 bytes at @from, which need not be aligned. */
static inline uint64_t load_uint(const void *from, size_t size, bool big_endian)
{
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;

	switch (size) {
	case 1:
		return *(const uint8_t *)from;
	case 2:
		memcpy(&u16, from, sizeof(u16));
		return big_endian ? be16toh(u16) : le16toh(u16);
	case 4:
		memcpy(&u32, from, sizeof(u32));
		return big_endian ? be32toh(u32) : le32toh(u32);
	default:
		memcpy(&u64, from, sizeof(u64));
		return big_endian ? be64toh(u64) : le64toh(u64);
	}
}

/* The low @bits of @value as a two's complement number. */
static inline int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

static inline struct cursor cursor_over(const char *path, struct str bytes, bool big_endian)
{
	return (struct cursor){ path, (const uint8_t *)bytes.p, 0, bytes.len, big_endian, false };
}

static inline size_t cursor_left(const struct cursor *cur)
{
	return cur->end - cur->at;
}

/* Step over @size bytes and return them, or null if they are not all there. */
static inline const uint8_t *cursor_take(struct cursor *cur, uint64_t size)
{
	if (cur->overrun || size > cursor_left(cur)) {
		cur->overrun = true;
		return nullptr;
	}
	cur->at += size;
	return cur->data + cur->at - size;
}

static inline uint64_t cursor_uint(struct cursor *cur, size_t size)
{
	const uint8_t *bytes = cursor_take(cur, size);

	return bytes ? load_uint(bytes, size, cur->big_endian) : 0;
}

static inline uint32_t cursor_u32(struct cursor *cur)
{
	return (uint32_t)cursor_uint(cur, 4);
}

static inline uint64_t cursor_u64(struct cursor *cur)
{
	return cursor_uint(cur, 8);
}

/* Step over @size bytes and return a cursor over just them, with the same file offsets. */
static inline struct cursor cursor_part(struct cursor *cur, uint64_t size)
{
	struct cursor part = *cur;

	part.overrun = !cursor_take(cur, size);
	part.end = cur->at;
	return part;
}

/* A field of @size bytes that holds text up to its first NUL, if it has one. */
static inline struct str cursor_text(struct cursor *cur, size_t size)
{
	const char *text = (const char *)cursor_take(cur, size);

	return (struct str){ text, text ? strnlen(text, size) : 0 };
}

/* Text and the NUL that must end it. */
static inline struct str cursor_string(struct cursor *cur)
{
	return cursor_text(cur, strnlen((const char *)cur->data + cur->at, cursor_left(cur)) + 1);
}

/* Fail if a read overran; @what is the item that began at offset @start. */
static inline int cursor_check(const struct cursor *cur, size_t start, const char *what,
			       struct error *err)
{
	if (cur->overrun)
		return error_at(err, cur->path, start, "%s is cut short", what);
	return 0;
}

#endif
