#include "base/mem.h"

#include <malloc.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
	ARENA_ALIGN = 8,
	CHUNK_MIN = 4096,
	CHUNK_MAX = 1 << 20,
};

struct arena_chunk {
	struct arena_chunk *next;
	char bytes[];
};

void out_of_memory(void)
{
	sigset_t others;

	sigfillset(&others);
	sigdelset(&others, MEM_EXHAUSTED);
	pthread_sigmask(SIG_SETMASK, &others, nullptr);
	raise(MEM_EXHAUSTED);
	__builtin_trap();
}

static void *checked(void *memory)
{
	if (!memory)
		out_of_memory();
	return memory;
}

void mem_advise_huge(char *start, const char *end)
{
	start -= (uintptr_t)start % (uintptr_t)getpagesize();
	madvise(start, (size_t)(end - start), MADV_HUGEPAGE);
}

static void *advised(void *memory, size_t size)
{
	if (size >= MEM_LARGE)
		mem_advise_huge(memory, (char *)memory + malloc_usable_size(memory));
	return memory;
}

void *mem_zero(size_t n, size_t size)
{
	return advised(checked(calloc(n ? n : 1, size)), n * size);
}

void *mem_resize(void *old, size_t n, size_t size)
{
	return advised(checked(reallocarray(old, n ? n : 1, size)), n * size);
}

static char *format_new(const char *format, va_list args)
{
	char *text;

	return checked(vasprintf(&text, format, args) < 0 ? nullptr : text);
}

char *mem_printf(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = format_new(format, args);
	va_end(args);
	return text;
}

void *vec_grow(void *items, size_t *cap, size_t wanted, size_t size)
{
	*cap = MAX(wanted, *cap * 2 + 8);
	return mem_resize(items, *cap, size);
}

void arena_reserve(struct arena *arena, size_t size)
{
	if (size <= arena->left && arena->next)
		return;

	size_t room = size + MIN(CHUNK_MAX, CHUNK_MIN + arena->total);
	struct arena_chunk *chunk = mem_resize(nullptr, sizeof(*chunk) + room, 1);

	chunk->next = arena->chunks;
	*arena = (struct arena){ chunk, chunk->bytes, room, arena->total + room };
}

void *arena_alloc(struct arena *arena, size_t size)
{
	size = (size + ARENA_ALIGN - 1) / ARENA_ALIGN * ARENA_ALIGN;
	arena_reserve(arena, size);
	arena->next += size;
	arena->left -= size;
	return arena->next - size;
}

struct str arena_copy(struct arena *arena, struct str text)
{
	char *copy = arena_alloc(arena, text.len + 1);

	if (text.len)
		memcpy(copy, text.p, text.len);
	copy[text.len] = '\0';
	return (struct str){ copy, text.len };
}

struct str arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	char *text = format_new(format, args);
	va_end(args);

	struct str copy = arena_copy(arena, str_of(text));

	free(text);
	return copy;
}

void arena_free(struct arena *arena)
{
	for (struct arena_chunk *chunk = arena->chunks, *next; chunk; chunk = next) {
		next = chunk->next;
		free(chunk);
	}
	*arena = (struct arena){};
}
