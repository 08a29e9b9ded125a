#include "binary/calls.h"

enum {
	LONGEST_STUB = 32,
	THUMB_STUB_PREFIX = 4,
};

struct finder {
	const struct binary *binary;
	const struct got *got;
	const struct symbol *caller;
	struct decoder decoder, stub_decoder;
	struct calls *calls;
};

/* The function that is entered at @address, or null. */
static struct symbol *entered_at(const struct finder *finder, uint64_t address)
{
	struct symbol *function = symtab_function_at(&finder->binary->symtab, address);
	uint64_t offset = function ? address - function->address : 0;

	if (offset && offset != finder->got->target.machine->local_entry &&
	    (offset != THUMB_STUB_PREFIX || !(function->flags & SYMBOL_PLT)))
		return nullptr;
	return function;
}

static void through_got(const struct finder *finder, uint64_t address, struct call *call)
{
	struct got_entry entry = got_entry_at(finder->got, address);
	struct symbol *function = entry.function ? entered_at(finder, entry.function) : nullptr;

	if (function) {
		call->kind = CALLEE_FUNCTION;
		call->function = function;
	} else if (entry.name) {
		call->kind = CALLEE_IMPORT;
		call->import = entry.name;
	}
}

/* 64-bit PowerPC has its stubs among the code, and a stripped program has no names for them. */
static void through_unnamed(struct finder *finder, const struct section *section, uint64_t address,
			    struct call *call)
{
	struct decoder *decoder = &finder->stub_decoder;
	struct insn insn = {};

	call->kind = CALLEE_UNNAMED;
	call->address = address;
	if (finder->got->target.machine != &machine_powerpc64)
		return;
	decoder_start(decoder, section_region(section, address, address + LONGEST_STUB), false);
	while (decoder_next(decoder, &insn) && insn.flow <= FLOW_FILL)
		continue;
	if (insn.flow == FLOW_JUMP && insn.to.kind == VALUE_LOADED)
		through_got(finder, insn.to.address, call);
}

/* Fill in the callee at @address. False for a local branch, or a call that only reads the pc. */
static bool to_address(struct finder *finder, uint64_t address, struct call *call)
{
	const struct region *own = &finder->decoder.code;

	if (address - own->address < own->size && (call->tail || address == call->end))
		return false;
	call->kind = CALLEE_FUNCTION;
	call->function = entered_at(finder, address);
	if (call->function)
		return !call->tail || call->function != finder->caller;

	const struct section *section = binary_section_at(finder->binary, address);

	if (!section || symtab_function_at(&finder->binary->symtab, address))
		return false;
	through_unnamed(finder, section, address, call);
	/* A jump to unnamed code may be to the function's own cold part. */
	return !call->tail || call->kind != CALLEE_UNNAMED;
}

static void add_call(struct finder *finder, const struct insn *insn)
{
	struct call call = { .end = insn->end,
			     .size = (uint8_t)(insn->end - insn->address),
			     .kind = CALLEE_INDIRECT,
			     .tail = insn->flow != FLOW_CALL };

	if (insn->to.kind == VALUE_CONSTANT && !to_address(finder, insn->to.address, &call))
		return;
	if (insn->to.kind == VALUE_LOADED)
		through_got(finder, insn->to.address, &call);
	if (insn->to.kind == VALUE_UNKNOWN && call.tail)
		call.kind = CALLEE_COMPUTED;
	/* PE's stub for an import goes by the import's own name. */
	if (call.kind == CALLEE_IMPORT && call.tail && !strcmp(call.import, finder->caller->raw))
		return;
	if ((call.kind == CALLEE_IMPORT && is_profiling_hook(call.import)) ||
	    (call.kind == CALLEE_FUNCTION && is_profiling_hook(call.function->raw)))
		finder->calls->calls_hook = true;
	else
		vec_add(&finder->calls->list, call);
}

static void find_in(struct finder *finder, struct region code, bool compact)
{
	decoder_start(&finder->decoder, code, compact);
	for (struct insn insn; decoder_next_exit(&finder->decoder, &insn);) {
		if (insn.flow >= FLOW_CALL && insn.flow != FLOW_RETURN)
			add_call(finder, &insn);
	}
}

static bool is_compact(const struct binary *binary, struct span span)
{
	unsigned flags = binary->symtab.symbols.v[span.id].flags;

	if (flags & SYMBOL_TYPED)
		return flags & SYMBOL_THUMB;

	size_t n = vec_count_up_to(&binary->mappings, span.start);

	return n && binary->mappings.v[n - 1].kind == 't';
}

void calls_find(const struct binary *binary, const struct got *got, struct span span,
		struct calls *calls)
{
	const struct section *section = binary_section_at(binary, span.start);
	struct finder finder = { .binary = binary,
				 .got = got,
				 .caller = symtab_function(&binary->symtab, span.id),
				 .decoder.target = &got->target,
				 .stub_decoder.target = &got->target,
				 .calls = calls };

	if (!section || finder.caller->flags & SYMBOL_PLT)
		return;
	span.end = MIN(span.end, section->address + section->size);

	size_t next = vec_count_up_to(&binary->mappings, span.start);
	char kind = is_compact(binary, span) ? 't' : 'x';
	uint64_t at = span.start;

	if (at == finder.caller->address)
		at += got->target.machine->entry_mask;
	if (next && binary->mappings.v[next - 1].kind == 'd' &&
	    (binary->mappings.v[next - 1].address == span.start ||
	     !(finder.caller->flags & SYMBOL_TYPED)))
		kind = 'd';
	for (; at < span.end; next++) {
		const struct mapping_symbol *change =
			next < binary->mappings.n ? &binary->mappings.v[next] : nullptr;
		uint64_t stop = change ? MIN(change->address, span.end) : span.end;

		if (kind != 'd' && at < stop)
			find_in(&finder, section_region(section, at, stop), kind == 't');
		if (change)
			kind = change->kind;
		at = stop;
	}
	decoder_free(&finder.decoder);
	decoder_free(&finder.stub_decoder);
}
