/*
 * Which function holds an address.
 *
 * A loader adds what its file says with symtab_add(); symtab_build() then chooses among aliases,
 * fills in missing sizes and joins cold parts to their functions. function_names.h names the
 * functions.
 */
#ifndef PROF_BINARY_SYMTAB_H
#define PROF_BINARY_SYMTAB_H
#include "base/spans.h"
#include "binary/demangle.h"

enum symbol_flag {
	SYMBOL_TYPED = 1, /* known to be a function, not a mere label */
	SYMBOL_GLOBAL = 2,
	SYMBOL_WEAK = 4,
	SYMBOL_SIZED = 8, /* `end` comes from its size; otherwise it is the end of its section */
	SYMBOL_THUMB = 16,
	SYMBOL_PLT = 32,
	SYMBOL_BOUNDARY = 64, /* no code: it only ends an unsized symbol before it */
	SYMBOL_COLD = 128,    /* set by symtab_build() */
};

struct symbol {
	uint64_t address, end;
	const char *raw;  /* must outlive the table */
	const char *file; /* the source of a local symbol, or null */
	uint8_t flags;
	uint16_t mcount_end; /* for the symbolizer: the offset at which arcs enter it, or 0 */

	/* The table fills in the rest. Numbers are positions in `symbols`. */
	uint32_t function;   /* itself, unless it is an alias or a cold part */
	uint32_t next_part;  /* a function's cold parts, ended by NO_ID */
	uint32_t next_alike; /* a circular list of those whose names may be equal */
	struct str name;
};

#define NAMING_WORKERS 4

/* Empty when zeroed. */
struct symtab {
	VEC(struct symbol) symbols;
	struct spans spans; /* each piece of code, and the symbol or cold part that it belongs to */
	struct naming naming;
	bool namesakes_are_one; /* do not tell functions of one name apart */
	/* The hash of each raw name, with its function. It is filled when first needed. */
	struct pairs aliases;
	size_t mangled_bytes;			     /* in the names that look mangled */
	struct demangler demanglers[NAMING_WORKERS]; /* the first is the main thread's */
};

static inline void symtab_add(struct symtab *tab, struct symbol symbol)
{
	vec_add(&tab->symbols, symbol);
}

void symtab_build(struct symtab *tab);
void symtab_free(struct symtab *tab);

/* The function that the span numbered @id belongs to; null for NO_ID. */
static inline struct symbol *symtab_function(const struct symtab *tab, uint32_t id)
{
	return id == NO_ID ? nullptr : &tab->symbols.v[tab->symbols.v[id].function];
}

/* Null if no function covers @address. */
static inline struct symbol *symtab_function_at(const struct symtab *tab, uint64_t address)
{
	return symtab_function(tab, spans_find(&tab->spans, address).id);
}

/* Find the spans of @n addresses. As a batch, their cache misses overlap. */
void symtab_spans_at(const struct symtab *tab, const uint64_t *addresses, size_t n, uint32_t *ids);
/* Start to fetch the functions of @n spans, and their names. */
void symtab_prefetch(const struct symtab *tab, const uint32_t *ids, size_t n);

/* Whether @symbol is a function in its own right: not an alias, a cold part or a label. */
static inline bool symtab_is_function(const struct symtab *tab, const struct symbol *symbol)
{
	return symbol->function == (uint32_t)(symbol - tab->symbols.v);
}

/* A symbol called @raw, or null. It searches them all. */
const struct symbol *symtab_find(const struct symtab *tab, struct str raw);

#endif
