/*
 * The places on disk that hold files by build id: debug directories, perf's cache, an unpacked
 * `perf archive`, and debuginfod's cache. Nothing is fetched.
 */
#ifndef PROF_BINARY_BUILD_ID_CACHE_H
#define PROF_BINARY_BUILD_ID_CACHE_H
#include "base/mem.h"

#define SYSTEM_DEBUG_DIR "/usr/lib/debug"

enum cached_kind {
	CACHED_BINARY,
	CACHED_DEBUG_FILE,
	CACHED_KALLSYMS,
};

/* Paths to try in order. They are allocated in `arena`; release the list with vec_free(). */
struct candidates {
	VEC(const char *) paths;
	struct arena *arena;
};

#define candidates_add(list, ...) \
	vec_add(&(list)->paths, arena_printf((list)->arena, __VA_ARGS__).p)

/* Add the paths that a file of @kind would have for the hex @build_id. @debug_dir may be null. */
void candidates_add_cached(struct candidates *list, enum cached_kind kind, struct str build_id,
			   const char *debug_dir);

#endif
