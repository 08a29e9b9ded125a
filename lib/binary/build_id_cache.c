#include "binary/build_id_cache.h"

/* @root/.build-id/ab/cdef, and then @suffix. @root may be null. */
static void add_tree(struct candidates *list, const char *root, const char *id, const char *suffix)
{
	if (root)
		candidates_add(list, "%s/.build-id/%.2s/%s%s", root, id, id + 2, suffix);
}

/* The directory @name under the one that the environment's @variable gives; null if it is unset. */
static const char *under(struct arena *arena, const char *variable, const char *name)
{
	const char *root = getenv(variable);

	return root && *root ? arena_printf(arena, "%s%s", root, name).p : nullptr;
}

static void add_perf_caches(struct candidates *list, const char *debug_dir, const char *id,
			    const char *suffix)
{
	add_tree(list, debug_dir, id, suffix);
	add_tree(list, under(list->arena, "PERF_BUILDID_DIR", ""), id, suffix);
	add_tree(list, under(list->arena, "HOME", "/.debug"), id, suffix);
	add_tree(list, ".", id, suffix);
}

static void add_debuginfod_caches(struct candidates *list, const char *id, const char *name)
{
	const char *const roots[] = {
		under(list->arena, "DEBUGINFOD_CACHE_PATH", ""),
		under(list->arena, "XDG_CACHE_HOME", "/debuginfod_client"),
		under(list->arena, "HOME", "/.cache/debuginfod_client"),
		under(list->arena, "HOME", "/.debuginfod_client_cache"),
	};

	for (size_t i = 0; i < ARRAY_SIZE(roots); i++) {
		if (roots[i])
			candidates_add(list, "%s/%s/%s", roots[i], id, name);
	}
}

void candidates_add_cached(struct candidates *list, enum cached_kind kind, struct str build_id,
			   const char *debug_dir)
{
	const char *id = arena_copy(list->arena, build_id).p;

	/* The id may come from a stream, and must not lead out of the directory. */
	if (build_id.len <= 2 || strspn(id, "0123456789abcdef") < build_id.len)
		return;
	switch (kind) {
	case CACHED_BINARY:
		add_perf_caches(list, debug_dir, id, "/elf");
		add_perf_caches(list, debug_dir, id, "/vdso");
		add_perf_caches(list, debug_dir, id, ""); /* before perf 4.8 */
		add_debuginfod_caches(list, id, "executable");
		break;
	case CACHED_DEBUG_FILE:
		add_tree(list, debug_dir, id, ".debug");
		add_tree(list, SYSTEM_DEBUG_DIR, id, ".debug");
		add_perf_caches(list, debug_dir, id, "/debug");
		add_debuginfod_caches(list, id, "debuginfo");
		break;
	case CACHED_KALLSYMS:
		add_perf_caches(list, debug_dir, id, "/kallsyms");
		break;
	}
}
