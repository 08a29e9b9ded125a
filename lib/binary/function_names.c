/* Telling apart the functions of one module that share a name: "helper [a.c]", "helper [b.c]". */
#include "binary/function_names.h"

#include "base/escape.h"

struct namesake {
	struct symbol *function;
	struct str name;
	struct str mark;
};

static int by_name_and_mark(const void *left, const void *right)
{
	const struct namesake *a = left, *b = right;
	int order = str_cmp(a->name, b->name);

	order = order ? order : str_cmp(a->mark, b->mark);
	return order ? order : COMPARE(a->function->address, b->function->address);
}

/* The mark that tells @function from @other, which has the same name. It may be empty. */
static struct str mark_of(struct arena *arena, const struct symbol *function,
			  const struct symbol *other)
{
	struct str variant = demangled_variant(str_of(function->raw), str_of(other->raw));

	/* The complete-object constructor or destructor is the one that people mean. */
	if (variant.len)
		return str_eq(variant, STR("complete")) ? STR("") : variant;
	return escape(arena, str_basename(str_of(function->file)));
}

/* Add marks to the @n functions that share a name. If the marks are equal too, number them. */
static void tell_apart(struct arena *arena, struct namesake *same, size_t n)
{
	for (size_t i = 0; i < n; i++)
		same[i].mark = mark_of(arena, same[i].function, same[!i].function);
	qsort(same, n, sizeof(*same), by_name_and_mark);
	for (size_t i = 0, number = 1; i < n; i++) {
		struct str mark = same[i].mark;

		number = i && str_eq(mark, same[i - 1].mark) ? number + 1 : 1;
		if (number > 1)
			mark = arena_printf(arena, "%.*s%s#%zu", STR_FMT(mark), mark.len ? " " : "",
					    number);
		same[i].function->name =
			mark.len ? arena_printf(arena, "%.*s [%.*s]", STR_FMT(same[i].name),
						STR_FMT(mark))
				 : same[i].name;
	}
}

void symtab_name_alike(struct symtab *tab, struct symbol *function, unsigned worker)
{
	struct demangler *demangler = &tab->demanglers[worker];
	VEC(struct namesake) alike = {};
	struct symbol *symbol = function;

	/* Most functions are alone in their list. */
	if (&tab->symbols.v[function->next_alike] == function) {
		function->name = demangle(&tab->naming, str_of(function->raw), demangler);
		return;
	}
	do {
		if (symtab_is_function(tab, symbol)) {
			symbol->name = demangle(&tab->naming, str_of(symbol->raw), demangler);
			vec_add(&alike,
				(struct namesake){ .function = symbol, .name = symbol->name });
		}
		symbol = &tab->symbols.v[symbol->next_alike];
	} while (symbol != function);
	vec_sort(&alike, by_name_and_mark);
	for (size_t first = 0, next = 0; first < alike.n; first = next) {
		while (next < alike.n && str_eq(alike.v[next].name, alike.v[first].name))
			next++;
		if (next - first > 1)
			tell_apart(&demangler->arena, alike.v + first, next - first);
	}
	vec_free(&alike);
}

bool symtab_is_called(struct symtab *tab, struct symbol *function, struct str name)
{
	if (!function)
		return false;
	if (str_eq(symtab_name(tab, function), name))
		return true;
	if (!tab->aliases.keys.n) {
		vec_each(symbol, &tab->symbols)
			pairs_add(&tab->aliases, hash_bytes(symbol->raw, strlen(symbol->raw), 0),
				  symbol->function);
	}
	return pairs_find(&tab->aliases, hash_bytes(name.p, name.len, 0), function->function) !=
	       NO_ID;
}
