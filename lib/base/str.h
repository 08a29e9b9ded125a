/* Strings that are borrowed, carry their length and need no terminator. */
#ifndef PROF_BASE_STR_H
#define PROF_BASE_STR_H
#include <stddef.h>
#include <string.h>

#define ALWAYS_INLINE [[gnu::always_inline]] static inline

struct str {
	const char *p;
	size_t len;
};

#define STR(literal) ((struct str){ "" literal, sizeof(literal) - 1 })
/* The arguments of a "%.*s". */
#define STR_FMT(s) (int)(s).len, (s).len ? (s).p : ""
/* The same, cut to a length that suits a message. */
#define STR_BRIEF(s) (int)((s).len < 60 ? (s).len : 60), (s).len ? (s).p : ""

/* Accepts null. */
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
	if (a.len < 4 || a.len > 32)
		return !memcmp(a.p, b.p, a.len);
	if (a.len > 16)
		return str_ends_eq(a, b, 16);
	return a.len < 8 ? str_ends_eq(a, b, 4) : str_ends_eq(a, b, 8);
}

/* A quick test, which misses equal strings in different places. */
static inline bool str_is_same(struct str a, struct str b)
{
	return a.len == b.len && (a.p == b.p || !a.len);
}

static inline bool str_starts(struct str s, struct str prefix)
{
	return s.len >= prefix.len && str_eq((struct str){ s.p, prefix.len }, prefix);
}

static inline bool str_ends(struct str s, struct str suffix)
{
	return s.len >= suffix.len && str_eq(str_from(s, s.len - suffix.len), suffix);
}

/* Copy @text to @to and return the end. Most fields are short enough to need no call. */
ALWAYS_INLINE char *put_str(char *to, struct str text)
{
	if (text.len > 16) {
		if (text.len > 32)
			return mempcpy(to, text.p, text.len);
		memcpy(to, text.p, 16);
		memcpy(to + text.len - 16, text.p + text.len - 16, 16);
	} else if (text.len >= 8) {
		memcpy(to, text.p, 8);
		memcpy(to + text.len - 8, text.p + text.len - 8, 8);
	} else if (text.len >= 4) {
		memcpy(to, text.p, 4);
		memcpy(to + text.len - 4, text.p + text.len - 4, 4);
	} else if (text.len) {
		to[0] = text.p[0];
		to[text.len / 2] = text.p[text.len / 2];
		to[text.len - 1] = text.p[text.len - 1];
	}
	return to + text.len;
}

/* It may spoil the 16 bytes after them. */
static inline char *put_spaces(char *to, size_t n)
{
	for (size_t i = 0; i <= n; i += 16)
		memset(to + i, ' ', 16);
	return to + n;
}

/* The spaces that put @len bytes at the right of @width. */
static inline char *put_padding(char *to, size_t len, size_t width)
{
	return put_spaces(to, width > len ? width - len : 0);
}

static inline char *put_aligned(char *to, struct str text, size_t width)
{
	return put_str(put_padding(to, text.len, width), text);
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
/* Whether @path is of a program that was built on Windows. */
bool str_has_drive(struct str path);
bool str_is_absolute(struct str path);
/* A path without any "./" at its start. */
struct str str_without_dot(struct str path);

#endif
