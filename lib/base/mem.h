/*
 * Memory: checked allocation, growing arrays and arenas.
 *
 * No allocation returns null. One that fails raises MEM_EXHAUSTED, much as the kernel reports a
 * mapped page that it cannot supply, and what happens then is for the program's handler to say.
 */
#ifndef PROF_BASE_MEM_H
#define PROF_BASE_MEM_H
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/str.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for comparison functions. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
/* The @type that holds *@pointer as its @member. */
#define container_of(pointer, type, member) ((type *)((char *)(pointer) - offsetof(type, member)))

#define CACHE_LINE 64

/* Start to fetch the memory at @address, which need not be valid. */
static inline void prefetch(const void *address)
{
	__builtin_prefetch(address);
	__asm__ volatile(""); /* or gcc may drop a function that does nothing else */
}

/* The same for all of *@item, which may lie across two cache lines. */
#define prefetch_item(item) (prefetch(item), prefetch((const char *)((item) + 1) - 1))

/* The same for memory that will be written, and that another processor may have in its cache. */
static inline void prefetch_to_write(const void *address)
{
#ifdef __x86_64__
	/* Every x86-64 processor accepts this, but the compiler uses it only if told so. */
	__asm__ volatile("prefetchw (%0)" : : "r"(address));
#else
	__builtin_prefetch(address, 1);
#endif
}

#define MEM_EXHAUSTED SIGRTMIN

/* Raise that signal. Its handler must not return. */
[[noreturn]] void out_of_memory(void);

/* @n zeroed items. These three are released with free(). */
[[gnu::returns_nonnull, gnu::malloc]] void *mem_zero(size_t n, size_t size);
[[gnu::returns_nonnull]] void *mem_resize(void *old, size_t n, size_t size);
[[gnu::returns_nonnull]] PRINTF_LIKE(1) char *mem_printf(const char *format, ...);

/* Ask for huge pages from @start to @end. Blocks of MEM_LARGE bytes or more get them unasked. */
void mem_advise_huge(char *start, const char *end);
#define MEM_LARGE (16 << 20)

/* A growing array, empty when zeroed. Growth moves the items. Macros repeat their arguments. */
#define VEC(type)              \
	struct {               \
		type *v;       \
		size_t n, cap; \
	}

[[gnu::returns_nonnull]] void *vec_grow(void *items, size_t *cap, size_t wanted, size_t size);

#define vec_reserve(vec, wanted)                                                                 \
	((size_t)(wanted) > (vec)->cap                                                           \
		 ? (void)((vec)->v = vec_grow((vec)->v, &(vec)->cap, wanted, sizeof(*(vec)->v))) \
		 : (void)0)
/* Append the value that follows @vec. */
#define vec_add(vec, ...) \
	(vec_reserve(vec, (vec)->n + 1), (vec)->v[(vec)->n] = (__VA_ARGS__), (void)(vec)->n++)
/* Append zeroed items until there are at least @wanted. */
#define vec_extend(vec, wanted)                                                                \
	((size_t)(wanted) > (vec)->n                                                           \
		 ? (vec_reserve(vec, wanted),                                                  \
		    memset((vec)->v + (vec)->n, 0, ((wanted) - (vec)->n) * sizeof(*(vec)->v)), \
		    (void)((vec)->n = (wanted)))                                               \
		 : (void)0)
#define vec_last(vec) (&(vec)->v[(vec)->n - 1])
#define vec_each(item, vec) \
	for (typeof(*(vec)->v) *item = (vec)->v; item && item < (vec)->v + (vec)->n; item++)
#define vec_sort(vec, compare) \
	((vec)->n ? qsort((vec)->v, (vec)->n, sizeof(*(vec)->v), compare) : (void)0)
/* Give back the room that is not used. */
#define vec_trim(vec) ((vec)->v = mem_resize((vec)->v, (vec)->cap = (vec)->n, sizeof(*(vec)->v)))
#define vec_free(vec) (free((vec)->v), (vec)->v = nullptr, (void)((vec)->n = (vec)->cap = 0))

/* Many small allocations that never move and are freed together. Empty when zeroed. */
struct arena {
	struct arena_chunk *chunks;
	char *next;
	size_t left, total;
};

/* Set aside room for the next @size bytes now. */
void arena_reserve(struct arena *arena, size_t size);
/* Uninitialised, and aligned for any type but __int128. */
[[gnu::returns_nonnull]] void *arena_alloc(struct arena *arena, size_t size);
/* These two results have a NUL after their last byte. */
struct str arena_copy(struct arena *arena, struct str text);
PRINTF_LIKE(2) struct str arena_printf(struct arena *arena, const char *format, ...);
void arena_free(struct arena *arena);

#endif
