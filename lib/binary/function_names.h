/* The names of functions: demangled when first asked for, and unique within their module. */
#ifndef PROF_BINARY_FUNCTION_NAMES_H
#define PROF_BINARY_FUNCTION_NAMES_H
#include "binary/symtab.h"

/* Whether @function is called @name, demangled or not, or has an alias that is. */
bool symtab_is_called(struct symtab *tab, struct symbol *function, struct str name);

/*
 * Name @function, and all the functions in its list of those that may have the same name. Threads
 * with different numbers as @worker may name different lists at once.
 */
void symtab_name_alike(struct symtab *tab, struct symbol *function, unsigned worker);

/* Any other name of the module's, demangled and escaped. It lives as long as the table. */
static inline struct str symtab_demangle(struct symtab *tab, struct str raw)
{
	return demangle(&tab->naming, raw, tab->demanglers);
}

/* Escaped, unique within the table, and alive as long as it is. "[unknown]" for null. */
static inline struct str symtab_name(struct symtab *tab, struct symbol *function)
{
	if (function && !function->name.p)
		symtab_name_alike(tab, function, 0);
	return function ? function->name : STR("[unknown]");
}

#endif
