#include "symbolize/mcount_check.h"

#include <inttypes.h>

#include "binary/callsite.h"

#define PREFETCH_AHEAD 16

int mcount_check_address(const struct binary *binary, uint64_t address, struct error *err)
{
	/* gprof -s and other writers of gmon files give a function's first address. */
	if (may_follow_call(binary, address) ||
	    spans_find(&binary->symtab.spans, address).start == address)
		return 0;
	return error_set(err,
			 "%s: not the program that was profiled: a call was counted at 0x%" PRIx64
			 ", where it has no call of mcount; --force overrides",
			 binary->path, address);
}

static void prefetch_function(const struct binary *binary, const struct span *span)
{
	const struct section *section = binary_section_at(binary, span->start);

	prefetch(&binary->symtab.symbols.v[span->id]);
	if (section && section->bytes)
		prefetch(section->bytes + (span->start - section->address));
}

int mcount_check_finish(const struct binary *binary, struct error *err)
{
	const struct spans *spans = &binary->symtab.spans;
	uint64_t released = 0;

	for (size_t i = 0; i < spans->list.n; i++) {
		const struct symbol *function = &binary->symtab.symbols.v[spans->list.v[i].id];

		if (i + PREFETCH_AHEAD < spans->list.n)
			prefetch_function(binary, &spans->list.v[i + PREFETCH_AHEAD]);
		if (!function->mcount_end)
			continue;
		if (mcount_check_address(binary, function->address + function->mcount_end, err) < 0)
			return -1;
		binary_release_before(binary, spans->list.v[i].start, &released);
	}
	return 0;
}
