/*
 * Nearly every arc is a direct call, which a search for its bytes finds. Only for the other arcs
 * are whole functions decoded, once each.
 */
#include "binary/callsite.h"

enum {
	/* Beyond so many jumps from one call, the search for a tail caller gives up. */
	MOST_JUMPS = 256,
};

/* Positions in `calls` and `jumps`. */
struct decoded {
	size_t first_call, end_call, first_jump, end_jump;
};

struct callsites {
	struct binary *binary;
	uint64_t released; /* the code below this address was released */
	/* Call sites come in order of address, so these are mostly right for the next one too. */
	struct region code;
	struct span last_span;
	struct target target;
	struct decoder decoder;

	struct pairs starts; /* of the spans in `decoded` */
	VEC(struct decoded) decoded;
	struct calls calls, jumps;
	VEC(struct symbol *) reached;

	struct pairs asked; /* the site and callee of each arc that needed decoding */
	VEC(struct callsite) answers;
};

/* What is known of the tail calls that lead from the calls of one site to its callee. */
struct route {
	struct callsite site; /* `call` is 0 until a way is found */
	bool doubtful;	      /* there may be another way, through another function */
	/* The last call followed leads to an indirect jump, or to too many jumps. */
	bool open;
};

struct callsites *callsites_create(struct binary *binary)
{
	struct callsites *sites = mem_zero(1, sizeof(*sites));

	sites->binary = binary;
	sites->target = binary_target(binary);
	sites->decoder.target = &sites->target;
	return sites;
}

void callsites_destroy(struct callsites *sites)
{
	if (!sites)
		return;
	decoder_free(&sites->decoder);
	pairs_free(&sites->starts);
	vec_free(&sites->decoded);
	vec_free(&sites->calls.list);
	vec_free(&sites->jumps.list);
	vec_free(&sites->reached);
	pairs_free(&sites->asked);
	vec_free(&sites->answers);
	free(sites);
}

/* With no call to go by, take the first function in the range, or one that ends at its start. */
static uint64_t guess_call(const struct symtab *tab, uint64_t from, uint64_t size)
{
	struct span span = spans_find(&tab->spans, from);

	if (span.id != NO_ID)
		return from;
	if (span.end - from < size)
		return span.end;
	return from && span.start == from ? from - 1 : from;
}

/* Make sites->code the section that holds @first, or else @last. False if there is none to read. */
static bool enter_section(struct callsites *sites, uint64_t first, uint64_t last)
{
	if (first - sites->code.address < sites->code.size)
		return true;

	const struct section *section = binary_section_at(sites->binary, first);

	if (!section)
		section = binary_section_at(sites->binary, last);
	if (!section || !section->bytes)
		return false;
	sites->code = (struct region){ section->address, section->size, section->bytes };
	return true;
}

ALWAYS_INLINE struct span span_at(struct callsites *sites, uint64_t address)
{
	return spans_find_again(&sites->binary->symtab.spans, &sites->last_span, address);
}

/*
 * The return address of a direct call of @callee, or 0. A call that ends its function never
 * returns, so prefer a later one in the range.
 */
static uint64_t find_direct(struct callsites *sites, const struct symbol *callee, uint64_t first,
			    uint64_t last)
{
	const struct region *code = &sites->code;

	if (!enter_section(sites, first - 1, last - 1))
		return 0;
	binary_release_before(sites->binary, first, &sites->released);

	bool compact = callee->flags & SYMBOL_THUMB;
	uint64_t end =
		decoder_find_call(&sites->decoder, code, compact, first, last, callee->address);

	if (!end || end >= last || span_at(sites, end - 1).end != end)
		return end;

	uint64_t later =
		decoder_find_call(&sites->decoder, code, compact, end + 1, last, callee->address);

	return later ? later : end;
}

static struct decoded decode_span(struct callsites *sites, struct span span)
{
	uint32_t id = pairs_add(&sites->starts, span.start, 0);

	if (id < sites->decoded.n)
		return sites->decoded.v[id];

	struct decoded decoded = { .first_call = sites->calls.list.n,
				   .end_call = sites->calls.list.n,
				   .first_jump = sites->jumps.list.n };
	bool computed = false;

	calls_find(sites->binary, binary_got(sites->binary), span, &sites->calls);
	for (size_t i = decoded.first_call; i < sites->calls.list.n; i++) {
		struct call call = sites->calls.list.v[i];

		if (!call.tail)
			sites->calls.list.v[decoded.end_call++] = call;
		else if (call.kind != CALLEE_COMPUTED || !computed)
			vec_add(&sites->jumps.list, call);
		computed |= call.kind == CALLEE_COMPUTED;
	}
	sites->calls.list.n = decoded.end_call;
	decoded.end_jump = sites->jumps.list.n;
	vec_add(&sites->decoded, decoded);
	return decoded;
}

/* Whether @call goes straight to @callee, or to its stub. Null is any function not in the table. */
static bool is_call_of(const struct call *call, const struct symbol *callee)
{
	if (call->kind != CALLEE_FUNCTION)
		return !callee;
	if (!(call->function->flags & SYMBOL_PLT))
		return call->function == callee;
	if (!callee || call->function == callee)
		return true;

	size_t len = strcspn(callee->raw, "@");

	return !strncmp(call->function->raw, callee->raw, len) && call->function->raw[len] == '@';
}

static void reach(struct callsites *sites, struct symbol *function)
{
	vec_each(known, &sites->reached) {
		if (*known == function)
			return;
	}
	vec_add(&sites->reached, function);
}

/* Add to @route a @jump in the function @from, which @call leads to. True if it goes to @callee. */
static bool take_jump(struct callsites *sites, const struct call *call, struct symbol *from,
		      const struct call *jump, const struct symbol *callee, struct route *route)
{
	bool is_direct = jump->kind != CALLEE_INDIRECT && jump->kind != CALLEE_COMPUTED;
	bool arrives = is_direct && is_call_of(jump, callee);

	route->open |= !is_direct;
	if (arrives && !route->site.call)
		route->site = (struct callsite){ call->end - 1, from, jump->end - jump->size };
	else if (arrives)
		route->doubtful |= route->site.tail != from;
	else if (jump->kind == CALLEE_FUNCTION)
		reach(sites, jump->function);
	return arrives;
}

/* Follow every chain of jumps from the function that @call calls. True if one reaches @callee. */
static bool follow_jumps(struct callsites *sites, const struct call *call,
			 const struct symbol *callee, struct route *route)
{
	const struct symtab *tab = &sites->binary->symtab;
	size_t steps = 0;
	bool arrives = false;

	sites->reached.n = 0;
	reach(sites, call->function);
	for (size_t n = 0; n < sites->reached.n; n++) {
		struct symbol *function = sites->reached.v[n];

		for (uint32_t part = function->function; part != NO_ID && steps++ < MOST_JUMPS;
		     part = tab->symbols.v[part].next_part) {
			struct span span = spans_find(&tab->spans, tab->symbols.v[part].address);
			struct decoded decoded = decode_span(sites, span);

			for (size_t i = decoded.first_jump;
			     i < decoded.end_jump && steps++ < MOST_JUMPS; i++)
				arrives |= take_jump(sites, call, function, &sites->jumps.list.v[i],
						     callee, route);
		}
	}
	route->doubtful |= steps > MOST_JUMPS;
	route->open |= steps > MOST_JUMPS;
	return arrives;
}

/* Copy to @found the calls that return to an address from @first to @last, and count them. */
static size_t calls_between(struct callsites *sites, uint64_t first, uint64_t last,
			    struct call found[static CALLSITE_WIDEST])
{
	size_t n = 0;

	for (uint64_t at = first - 1; at < last;) {
		struct span span = spans_find(&sites->binary->symtab.spans, at);

		at = span.end;
		if (span.id == NO_ID)
			continue;

		struct decoded decoded = decode_span(sites, span);
		size_t count = decoded.end_call - decoded.first_call;
		const struct call *calls =
			count ? &sites->calls.list.v[decoded.first_call] : nullptr;

		for (size_t i = count_up_to(calls, count, sizeof(*calls), first - 1);
		     i < count && calls[i].end <= last; i++)
			found[n++] = calls[i];
	}
	return n;
}

/* PLT stubs and some machines' mcount() end in a jump through a register. That is no tail call. */
static bool is_trampoline(const struct symbol *function)
{
	return function->flags & SYMBOL_PLT || str_ends(str_of(function->raw), STR("mcount")) ||
	       str_ends(str_of(function->raw), STR("mcount_nc"));
}

/* None of @calls calls @callee itself. Look for tail calls in the functions that they do call. */
static struct callsite resolve_by_jumps(struct callsites *sites, const struct symbol *callee,
					const struct call *calls, size_t n)
{
	struct route route = {};
	struct symbol *entered = nullptr; /* a function that is called, and may lead to @callee */
	bool several = false;
	uint64_t open = 0;

	for (const struct call *call = calls; call < calls + n; call++) {
		if (call->kind != CALLEE_FUNCTION)
			continue;
		route.open = false;

		bool arrives = follow_jumps(sites, call, callee, &route);

		if (!arrives && !route.open)
			continue;
		if (!arrives)
			open = call->end - 1;
		several |= entered && entered != call->function;
		entered = call->function;
	}
	if (route.site.call && !route.doubtful && !open)
		return route.site;

	uint64_t call = route.site.call ? route.site.call : open;

	if (!entered || several || is_trampoline(entered))
		return (struct callsite){ .call = call };
	return (struct callsite){ .call = call, .tail = entered, .jump = entered->address };
}

/* `call` is 0 if none of the calls in the range can have led to @callee. */
static struct callsite resolve_by_decoding(struct callsites *sites, const struct symbol *callee,
					   uint64_t first, uint64_t last)
{
	struct call calls[CALLSITE_WIDEST];
	size_t n = calls_between(sites, first, last, calls);
	uint64_t indirect = 0;

	/* Backwards, since a call that ends the function before the range is the least likely. */
	for (size_t i = n; i--;) {
		if (is_call_of(&calls[i], callee))
			return (struct callsite){ .call = calls[i].end - 1 };
		if (calls[i].kind != CALLEE_FUNCTION && calls[i].kind != CALLEE_IMPORT && !indirect)
			indirect = calls[i].end - 1;
	}
	if (indirect)
		return (struct callsite){ .call = indirect };
	return resolve_by_jumps(sites, callee, calls, n);
}

void callsites_prefetch(const struct callsites *sites, uint64_t from)
{
	/* The call may begin in the cache line before. */
	const uint8_t *bytes = region_at(&sites->code, from - 8, 9);

	if (bytes) {
		prefetch(bytes);
		prefetch(bytes + 8);
	}
}

/* Whether the code of a call site can be looked at. */
static bool is_decodable(const struct callsites *sites, uint64_t from, uint64_t size)
{
	return sites->target.machine && from && size <= CALLSITE_WIDEST && from + size > from;
}

struct callsite callsites_resolve(struct callsites *sites, const struct symbol *callee,
				  uint64_t from, uint64_t size)
{
	struct callsite site = {};

	if (is_decodable(sites, from, size)) {
		uint64_t end = callee ? find_direct(sites, callee, from, from + size - 1) : 0;

		if (end)
			return (struct callsite){ .call = end - 1 };

		uint32_t id = pairs_add(&sites->asked, from,
					(uintptr_t)callee * (CALLSITE_WIDEST + 1) + size);

		if (id == sites->answers.n)
			vec_add(&sites->answers,
				resolve_by_decoding(sites, callee, from, from + size - 1));
		site = sites->answers.v[id];
	}
	if (!site.call)
		site.call = guess_call(&sites->binary->symtab, from, size);
	return site;
}

size_t callsites_list(struct callsites *sites, uint64_t from, uint64_t size,
		      struct call calls[static CALLSITE_WIDEST])
{
	return is_decodable(sites, from, size) ? calls_between(sites, from, from + size - 1, calls)
					       : 0;
}

bool may_follow_call(const struct binary *binary, uint64_t address)
{
	const struct section *section = binary_section_at(binary, address - 1);
	struct target target = binary_target(binary);

	if (!target.machine || !section || !section->bytes)
		return true;

	struct region code = { section->address, section->size, section->bytes };

	/* On Arm, the low bit of a return address marks Thumb code. */
	if (target.machine == &machine_arm)
		return decoder_call_ends_at(&target, &code, false, address) ||
		       decoder_call_ends_at(&target, &code, true, address & ~(uint64_t)1);
	return decoder_call_ends_at(&target, &code, false, address);
}
