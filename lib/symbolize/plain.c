#include "symbolize/plain.h"

#include "binary/unique.h"

ALWAYS_INLINE bool is_bare(const struct frame *frame, const struct loaded_range *range)
{
	return frame_may_be_loaded(frame) && frame->role == FRAME_RECORDED &&
	       !frame->function.len && range_holds(range, frame->address);
}

ALWAYS_INLINE bool is_bare_arc(const struct record *rec, const struct loaded_range *range)
{
	return rec->kind == RECORD_ARC && rec->depth == 2 && is_bare(&rec->frames[0], range) &&
	       is_bare(&rec->frames[1], range);
}

ALWAYS_INLINE void put_named(struct frame *to, const struct module *module,
			     const struct frame *from, uint64_t shift, uint32_t span)
{
	struct symtab *tab = &module->binary->symtab;

	to->module = module->name;
	to->function = symtab_name(tab, symtab_function(tab, span));
	to->address = from->address - shift;
	to->size = from->size;
	to->address_kind = ADDRESS_LINKED;
	to->role = from->role;
}

static size_t name_bins(struct module *module, struct loaded_range range,
			const struct record *records, size_t n, struct named_batch *out)
{
	const struct symtab *tab = &module->binary->symtab;
	uint32_t spans[RECORD_BATCH];
	size_t bins = 0;

	for (; bins < n && records[bins].kind == RECORD_SAMPLE && records[bins].depth == 1;
	     bins++) {
		const struct frame *bin = records[bins].frames;
		uint64_t address = bin->address - range.shift;
		struct span span = spans_find_again(&tab->spans, &module->last_span, address);

		if (!is_bare(bin, &range) || span.id == NO_ID || bin->size > span.end - address)
			break;
		spans[bins] = span.id;
	}
	if (bins)
		symtab_prefetch(tab, spans, bins);
	for (size_t i = 0; i < bins; i++) {
		put_named(&out->frames[i], module, records[i].frames, range.shift, spans[i]);
		out->records[i] = records[i];
		out->records[i].frames = &out->frames[i];
		out->samples += records[i].count;
	}
	return bins;
}

static size_t name_arcs(struct module *module, struct loaded_range range,
			const struct record *records, size_t n, struct named_batch *out)
{
	const struct symtab *tab = &module->binary->symtab;
	uint64_t entries[RECORD_BATCH], sites[RECORD_BATCH];
	uint32_t callees[RECORD_BATCH], callers[RECORD_BATCH];
	struct callsite calls[RECORD_BATCH];
	struct frame *to = out->frames;
	size_t arcs = 0;

	for (; arcs < n && is_bare_arc(&records[arcs], &range); arcs++) {
		entries[arcs] = records[arcs].frames[0].address - range.shift;
		sites[arcs] = records[arcs].frames[1].address - range.shift;
	}
	if (!arcs)
		return 0;
	callsites_prefetch(module->callsites, sites, arcs);
	symtab_spans_at(tab, entries, arcs, callees);
	symtab_prefetch(tab, callees, arcs);
	for (size_t i = 0; i < arcs; i++) {
		calls[i] = callsites_settle(module->callsites, symtab_function(tab, callees[i]),
					    sites[i], MAX(records[i].frames[1].size, 1));
		callers[i] = calls[i].span;
	}
	symtab_prefetch(tab, callers, arcs);
	for (size_t i = 0; i < arcs; i++) {
		out->records[i] = records[i];
		out->records[i].frames = to;
		put_named(to++, module, &records[i].frames[0], range.shift, callees[i]);
		if (calls[i].tail) {
			put_named(to++, module,
				  &(struct frame){ .address = calls[i].jump, .role = FRAME_TAIL },
				  0, spans_find(&tab->spans, calls[i].jump).id);
			out->records[i].depth++;
		}
		put_named(to++, module, &records[i].frames[1], range.shift, callers[i]);
	}
	return arcs;
}

size_t name_plain(struct module *module, const struct loaded_range *range,
		  const struct record *records, size_t n, struct named_batch *out)
{
	if (records->kind == RECORD_SAMPLE)
		return name_bins(module, *range, records, n, out);
	return name_arcs(module, *range, records, n, out);
}
