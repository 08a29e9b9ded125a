/*
 * Naming the stubs of the PLT. A stub is a run of instructions that ends by jumping through a GOT
 * entry, and is named after that entry. Decoding the stubs works for every linker's layout.
 */
#include "binary/got.h"
#include "binary/load.h"

struct stub {
	uint64_t address, end;
	struct got_entry entry;
};

struct plt_loader {
	struct binary *binary;
	VEC(struct stub) stubs;
};

static void find_stubs(struct plt_loader *loader, const struct section *section)
{
	const struct got *got = binary_got(loader->binary);
	struct decoder decoder = { .target = &got->target, .in_stub = true };
	uint64_t start = 0, end = section->address + section->size;
	size_t first = loader->stubs.n;
	bool between = true;

	decoder_start(&decoder, section_region(section, section->address, end), false);
	for (struct insn insn; decoder_next(&decoder, &insn);) {
		if (between && insn.flow != FLOW_FILL)
			start = insn.address;
		between = insn.flow == FLOW_JUMP || insn.flow == FLOW_CALL ||
			  (between && insn.flow == FLOW_FILL);
		if (insn.flow != FLOW_JUMP || insn.to.kind != VALUE_LOADED)
			continue;

		struct stub stub = { start, end, got_entry_at(got, insn.to.address) };

		/* A stub reaches to the next, and the last is as long as the one before it. */
		if (loader->stubs.n > first) {
			struct stub *before = vec_last(&loader->stubs);

			before->end = start;
			if (before->entry.name)
				stub.end = MIN(end, MAX(insn.end, 2 * start - before->address));
		}
		vec_add(&loader->stubs, stub);
	}
	decoder_free(&decoder);
}

/* An ifunc's symbol shares the address of its resolver. Prefer the name that callers use. */
static bool is_more_public(const struct symbol *a, const struct symbol *b)
{
	int order = COMPARE(strspn(b->raw, "_"), strspn(a->raw, "_"));

	order = order ? order : COMPARE(a->flags & SYMBOL_GLOBAL, b->flags & SYMBOL_GLOBAL);
	order = order ? order : COMPARE(b->flags & SYMBOL_WEAK, a->flags & SYMBOL_WEAK);
	return (order ? order : COMPARE(strlen(b->raw), strlen(a->raw))) > 0;
}

static void name_indirect_stubs(struct plt_loader *loader)
{
	uint64_t mode_bit = loader->binary->machine == EM_ARM;
	struct pairs resolvers = {};

	vec_each(stub, &loader->stubs) {
		stub->entry.function &= ~mode_bit;
		if (!stub->entry.name && stub->entry.function)
			pairs_add(&resolvers, stub->entry.function, 0);
	}
	if (!resolvers.keys.n)
		return;

	const struct symbol **best = mem_zero(resolvers.keys.n, sizeof(*best));

	vec_each(symbol, &loader->binary->symtab.symbols) {
		uint32_t id = pairs_find(&resolvers, symbol->address, 0);

		if (id != NO_ID && symbol->flags & SYMBOL_TYPED &&
		    (!best[id] || is_more_public(symbol, best[id])))
			best[id] = symbol;
	}
	vec_each(stub, &loader->stubs) {
		uint32_t id = pairs_find(&resolvers, stub->entry.function, 0);

		if (!stub->entry.name && id != NO_ID && best[id])
			stub->entry.name = best[id]->raw;
	}
	free(best);
	pairs_free(&resolvers);
}

static const char *stub_name(struct binary *binary, const char *callee)
{
	size_t len = strcspn(callee, "@");
	char *raw = arena_alloc(&binary->arena, len + sizeof("@plt"));

	memcpy(mempcpy(raw, callee, len), "@plt", sizeof("@plt"));
	return raw;
}

/* For 64-bit PowerPC, lld puts stubs among the code, as "__plt_puts" or "__plt_pcrel_puts". */
static void rename_lld_stubs(struct binary *binary)
{
	vec_each(symbol, &binary->symtab.symbols) {
		if (!str_starts(str_of(symbol->raw), STR("__plt_")))
			continue;

		const char *callee = symbol->raw + strlen("__plt_");

		if (!strncmp(callee, "pcrel_", strlen("pcrel_")))
			callee += strlen("pcrel_");
		symbol->raw = stub_name(binary, callee);
		symbol->flags |= SYMBOL_PLT;
	}
}

static void add_symbol(struct binary *binary, const struct stub *stub)
{
	symtab_add(&binary->symtab, (struct symbol){ .address = stub->address,
						     .end = stub->end,
						     .raw = stub_name(binary, stub->entry.name),
						     .flags = SYMBOL_TYPED | SYMBOL_GLOBAL |
							      SYMBOL_SIZED | SYMBOL_PLT });
}

void load_plt(struct binary *binary)
{
	struct plt_loader loader = { .binary = binary };

	if (!machine_find(binary->machine))
		return;
	if (binary->machine == EM_PPC64)
		rename_lld_stubs(binary);
	vec_each(section, &binary->sections) {
		if (section->bytes && section_is_plt(section))
			find_stubs(&loader, section);
	}
	name_indirect_stubs(&loader);
	vec_each(stub, &loader.stubs) {
		if (stub->entry.name)
			add_symbol(binary, stub);
	}
	vec_free(&loader.stubs);
}
