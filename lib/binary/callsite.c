#include "binary/callsite.h"

struct callsites {
	struct binary *binary;
};

struct callsites *callsites_create(struct binary *binary)
{
	struct callsites *sites = mem_zero(1, sizeof(*sites));

	sites->binary = binary;
	return sites;
}

void callsites_destroy(struct callsites *sites)
{
	free(sites);
}

/* With no instruction to go by: the first function in the range, else the one that ends at it. */
static uint64_t guess_call(const struct symtab *tab, uint64_t from, uint64_t size)
{
	struct span span = spans_find(&tab->spans, from);

	if (span.id != NO_ID)
		return from;
	if (span.end - from < size)
		return span.end;
	return from && span.start == from ? from - 1 : from;
}

struct callsite callsites_settle(struct callsites *sites, const struct symbol *callee,
				 uint64_t from, uint64_t size)
{
	(void)callee;
	return (struct callsite){ .call = guess_call(&sites->binary->symtab, from, size) };
}
