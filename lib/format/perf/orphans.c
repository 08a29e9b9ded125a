#include "format/perf/orphans.h"

enum {
	/* With more of glibc's libraries than this, an address tells nothing. */
	LIBRARIES_MAX = 16,
};

struct library {
	struct str path;
	uint64_t low, high;
};

uint32_t orphans_module(struct orphans *orphans, struct collector *collector, struct str function)
{
	if (!str_starts(function, STR("__GI_")) && !str_starts(function, STR("__libc_")))
		return collector_module(collector, UNKNOWN_MODULE, STR(""));

	uint32_t module = collector_module(collector, function, STR(""));

	vec_extend(&orphans->spans, module + 1);
	orphans->spans.v[module].provisional = true;
	return module;
}

void orphans_observe(struct orphans *orphans, uint32_t module, uint64_t address)
{
	vec_extend(&orphans->spans, module + 1);

	struct seen_span *span = &orphans->spans.v[module];

	span->low = span->seen ? MIN(span->low, address) : address;
	span->high = MAX(span->high, address);
	span->seen = true;
}

/* As in "libc.so.6" and "libc-2.31.so". */
static bool is_library(struct str path, struct str stem)
{
	struct str name = str_basename(path);

	return name.len > stem.len && str_starts(name, stem) &&
	       (name.p[stem.len] == '.' || name.p[stem.len] == '-');
}

/* Returns how many there are, or 0 for too many. */
static size_t find_libraries(const struct orphans *orphans, const struct collector *collector,
			     struct library libraries[static LIBRARIES_MAX])
{
	size_t n = 0;

	for (size_t i = 0; i < orphans->spans.n; i++) {
		const struct seen_span *span = &orphans->spans.v[i];
		struct str path = collector->modules.v[i].path;
		bool libc = is_library(path, STR("libc"));

		if (!libc && !is_library(path, STR("libm")) &&
		    !is_library(path, STR("libpthread")) && !is_library(path, STR("ld")))
			continue;
		if (n == LIBRARIES_MAX)
			return 0;
		/* libc is by far the largest, and only its start is in every stack. */
		libraries[n++] =
			(struct library){ path, span->low, libc ? UINT64_MAX : span->high };
	}
	return n;
}

void orphans_settle(const struct orphans *orphans, struct collector *collector)
{
	struct library libraries[LIBRARIES_MAX];
	size_t n = find_libraries(orphans, collector, libraries);

	collector_module(collector, UNKNOWN_MODULE, STR(""));
	vec_each(frame, &collector->tally.frames) {
		uint32_t module = names_find(&collector->module_names, frame->module);

		if (module >= orphans->spans.n || !orphans->spans.v[module].provisional)
			continue;

		uint64_t address = orphans->spans.v[module].low;
		size_t fits = 0;

		frame->module = UNKNOWN_MODULE;
		for (size_t i = 0; i < n; i++) {
			if (libraries[i].low <= address && address <= libraries[i].high)
				frame->module = fits++ ? UNKNOWN_MODULE : libraries[i].path;
		}
	}
}

void orphans_free(struct orphans *orphans)
{
	vec_free(&orphans->spans);
}
