/* Strings that are borrowed, carry their length and need no terminator. */
#ifndef PROF_BASE_STR_H
#define PROF_BASE_STR_H
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

struct str {
	const char *p;
	size_t len;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })
/* The arguments of a "%.*s". */
#define STR_FMT(s) (int)(s).len, (s).len ? (s).p : ""
/* The same, cut to a length that suits a message. */
#define STR_BRIEF(s) (int)((s).len < 60 ? (s).len : 60), (s).len ? (s).p : ""

/* Accepts NULL. */
static inline struct str str_of(const char *text)
{
	return (struct str){ text, text ? strlen(text) : 0 };
}

static inline struct str str_between(const char *start, const char *end)
{
	return (struct str){ start, (size_t)(end - start) };
}

/* What follows the first @n bytes of @s, which has at least that many. */
static inline struct str str_from(struct str s, size_t n)
{
	return n ? (struct str){ s.p + n, s.len - n } : s;
}

/* Whether the first and the last @size bytes are equal, which for short strings is all. */
ALWAYS_INLINE bool str_ends_eq(struct str a, struct str b, size_t size)
{
	return !memcmp(a.p, b.p, size) && !memcmp(a.p + a.len - size, b.p + a.len - size, size);
}

ALWAYS_INLINE bool str_eq(struct str a, struct str b)
{
	if (a.len != b.len || !a.len)
		return a.len == b.len;
	if (a.len < 4 || a.len > 16)
		return !memcmp(a.p, b.p, a.len);
	return a.len < 8 ? str_ends_eq(a, b, 4) : str_ends_eq(a, b, 8);
}

static inline bool str_starts(struct str s, struct str prefix)
{
	return s.len >= prefix.len && str_eq((struct str){ s.p, prefix.len }, prefix);
}

static inline bool str_ends(struct str s, struct str suffix)
{
	return s.len >= suffix.len && str_eq(str_from(s, s.len - suffix.len), suffix);
}

/* Bytewise order, the same in every locale. */
int str_cmp(struct str a, struct str b);
/* @s without the spaces and tabs at either end. */
struct str str_trim(struct str s);
/* Take from @rest what precedes its first @separator, or all of it, and drop the separator. */
struct str str_cut(struct str *rest, char separator);
/* Take the next run of non-blank bytes from @rest; empty at its end. */
struct str str_word(struct str *rest);
/* The last component of a path. */
struct str str_basename(struct str path);
/* A path without any "./" at its start. */
struct str str_without_dot(struct str path);

#endif
