#include "symbolize/plain.h"

#include "binary/unique.h"

ALWAYS_INLINE bool is_bare(const struct frame *frame, const struct loaded_range *range)
{
	return frame_may_be_loaded(frame) && frame->role == FRAME_RECORDED &&
	       !frame->function.len && range_holds(range, frame->address);
}

ALWAYS_INLINE void put_named(struct frame *to, const struct module *module,
			     const struct frame *from, uint64_t address, struct symbol *function)
{
	to->module = module->name;
	to->function = symtab_name(&module->binary->symtab, function);
	to->address = address;
	to->size = from->size;
	to->address_kind = ADDRESS_LINKED;
}

static size_t name_bins(struct module *module, struct loaded_range range,
			const struct record *records, size_t n, struct named_batch *out)
{
	const struct symtab *tab = &module->binary->symtab;
	size_t i = 0;

	for (; i < n && records[i].kind == RECORD_SAMPLE && records[i].depth == 1; i++) {
		const struct frame *bin = records[i].frames;
		uint64_t address = bin->address - range.shift;
		struct span span = spans_find_again(&tab->spans, &module->last_span, address);

		if (!is_bare(bin, &range) || span.id == NO_ID || bin->size > span.end - address)
			break;
		put_named(&out->frames[i], module, bin, address, symtab_function(tab, span.id));
		out->records[i] = records[i];
		out->records[i].frames = &out->frames[i];
		out->samples += records[i].count;
	}
	return i;
}

static size_t name_arcs(struct module *module, struct loaded_range range,
			const struct record *records, size_t n, struct named_batch *out)
{
	const struct symtab *tab = &module->binary->symtab;
	uint64_t addresses[RECORD_BATCH];
	struct symbol *callees[RECORD_BATCH];
	size_t arcs = 0, i = 0;

	for (;
	     arcs < n && records[arcs].kind == RECORD_ARC && records[arcs].depth == 2 &&
	     is_bare(&records[arcs].frames[0], &range) && is_bare(&records[arcs].frames[1], &range);
	     arcs++)
		addresses[arcs] = records[arcs].frames->address - range.shift;
	symtab_functions_at(tab, addresses, arcs, callees);
	for (; i < arcs; i++) {
		const struct frame *from = records[i].frames;
		struct frame *to = &out->frames[2 * i];
		uint64_t site = from[1].address - range.shift;
		struct callsite call =
			callsites_settle(module->callsites, callees[i], site, MAX(from[1].size, 1));
		struct span caller = spans_find_again(&tab->spans, &module->last_span, call.call);

		if (call.tail)
			break;
		put_named(&to[0], module, &from[0], addresses[i], callees[i]);
		put_named(&to[1], module, &from[1], site, symtab_function(tab, caller.id));
		out->records[i] = records[i];
		out->records[i].frames = to;
	}
	return i;
}

size_t name_plain(struct module *module, const struct loaded_range *range,
		  const struct record *records, size_t n, struct named_batch *out)
{
	if (records->kind == RECORD_SAMPLE)
		return name_bins(module, *range, records, n, out);
	return name_arcs(module, *range, records, n, out);
}
