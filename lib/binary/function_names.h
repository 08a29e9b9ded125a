/* The names of functions: demangled when first asked for, and unique within their module. */
#ifndef PROF_BINARY_FUNCTION_NAMES_H
#define PROF_BINARY_FUNCTION_NAMES_H
#include "binary/symtab.h"

/* Whether @function is called @name, demangled or not, or has an alias that is. */
bool symtab_is_called(struct symtab *tab, struct symbol *function, struct str name);

/* For symtab_name(): name @function, and all the functions that may have the same name. */
void symtab_name_alike(struct symtab *tab, struct symbol *function);

/* Name the @n distinct @functions on all processors, which is quicker than one by one. */
void symtab_name_all(struct symtab *tab, struct symbol *const *functions, size_t n);

/* Escaped, unique within the table, and alive as long as it is. "[unknown]" for NULL. */
static inline struct str symtab_name(struct symtab *tab, struct symbol *function)
{
	if (function && !function->name.p)
		symtab_name_alike(tab, function);
	return function ? function->name : STR("[unknown]");
}

#endif
