#include "symbolize/pieces.h"

#include "binary/padding.h"

static bool continues(const struct piece *last, const struct piece *next)
{
	return last->address + last->size == next->address && last->function == next->function &&
	       last->place.line == next->place.line && last->place.call == next->place.call &&
	       last->place.unit == next->place.unit && str_eq(last->place.file, next->place.file);
}

static void add_code(struct pieces *pieces, struct lines *lines, struct symbol *function,
		     uint64_t start, uint64_t end)
{
	while (start < end) {
		struct piece piece = { start, 0, function, place_of(lines, start) };

		piece.size = MIN(piece.place.end, end) - start;
		if (pieces->list.n && continues(vec_last(&pieces->list), &piece))
			vec_last(&pieces->list)->size += piece.size;
		else
			vec_add(&pieces->list, piece);
		pieces->size += piece.size;
		start += piece.size;
	}
}

/* The code from @start to @end, which lie in @gap: that in executable sections, less padding. */
static void add_unnamed(struct pieces *pieces, const struct binary *binary, struct lines *lines,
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
		add_code(pieces, lines, NULL, MAX(from, start), MIN(to, end));
		start = to;
	}
}

void pieces_cut(struct pieces *pieces, const struct binary *binary, struct lines *lines,
		uint64_t address, uint64_t size)
{
	const struct symtab *tab = &binary->symtab;
	uint64_t end = address + MIN(size, ~address);

	pieces->list.n = 0;
	pieces->size = 0;
	for (uint64_t at = address; at < end;) {
		struct span span = spans_find(&tab->spans, at);
		struct symbol *function = symtab_function(tab, span.id);
		uint64_t stop = MIN(span.end, end);

		/* An entry mask takes no share from the function before it. */
		if (function && at > address && at == function->address)
			at += entry_mask_size(binary);
		if (function)
			add_code(pieces, lines, function, at, stop);
		else
			add_unnamed(pieces, binary, lines, span, at, stop);
		at = stop;
	}
	if (!pieces->list.n) {
		pieces->size = size;
		vec_add(&pieces->list,
			(struct piece){ address, size, NULL, place_of(NULL, address) });
	}
}
