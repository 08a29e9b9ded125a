#include "symbolize/bin_split.h"

#include "binary/padding.h"

static bool continues(const struct bin_part *last, const struct bin_part *next)
{
	return last->address + last->size == next->address && last->function == next->function &&
	       last->place.line == next->place.line && last->place.call == next->place.call &&
	       last->place.unit == next->place.unit && str_eq(last->place.file, next->place.file);
}

static void add_code(struct bin_parts *parts, struct lines *lines, struct symbol *function,
		     uint64_t start, uint64_t end)
{
	while (start < end) {
		struct bin_part part = { start, 0, function, place_of(lines, start) };

		part.size = MIN(part.place.end, end) - start;
		if (parts->list.n && continues(vec_last(&parts->list), &part))
			vec_last(&parts->list)->size += part.size;
		else
			vec_add(&parts->list, part);
		parts->size += part.size;
		start += part.size;
	}
}

/* Add the code from @start to @end, which no symbol covers, less any padding or data. */
static void add_unnamed(struct bin_parts *parts, const struct binary *binary, struct lines *lines,
			struct span gap, uint64_t start, uint64_t end)
{
	size_t i = vec_count_up_to(&binary->sections, start);

	for (i -= i > 0; i < binary->sections.n && binary->sections.v[i].address < end; i++) {
		const struct section *section = &binary->sections.v[i];
		uint64_t from = MAX(gap.start, section->address);
		uint64_t to = MIN(gap.end, section->address + section->size);

		if (to <= start)
			continue;
		from = padding_end(binary, section, from, to);
		add_code(parts, lines, nullptr, MAX(from, start), MIN(to, end));
		start = to;
	}
}

void bin_split(struct bin_parts *parts, const struct binary *binary, struct lines *lines,
	       uint64_t address, uint64_t size)
{
	const struct symtab *tab = &binary->symtab;
	uint64_t end = address + MIN(size, ~address);

	parts->list.n = 0;
	parts->size = 0;
	for (uint64_t at = address; at < end;) {
		struct span span = spans_find(&tab->spans, at);
		struct symbol *function = symtab_function(tab, span.id);
		uint64_t stop = MIN(span.end, end);

		/* A VAX function starts with a mask, which never runs and so takes no share. */
		if (function && at > address && at == function->address)
			at += entry_mask_size(binary);
		if (function)
			add_code(parts, lines, function, at, stop);
		else
			add_unnamed(parts, binary, lines, span, at, stop);
		at = stop;
	}
	if (!parts->list.n) {
		parts->size = size;
		vec_add(&parts->list,
			(struct bin_part){ address, size, nullptr, place_of(nullptr, address) });
	}
}
