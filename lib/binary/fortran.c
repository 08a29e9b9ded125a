/* gfortran gives a contained procedure a symbol such as "fill.0". Only DWARF names its host. */
#include <dwarf.h>

#include "binary/dwarf_file.h"
#include "binary/load.h"

struct contained_procedures {
	struct binary *binary;
	struct pairs addresses;
	VEC(struct symbol *) symbols; /* by their numbers in `addresses` */
};

/* What follows "NAME.N" in @raw, such as ".isra.0"; null if it does not start so. */
static const char *after_serial_number(const char *raw)
{
	const char *dot = strchr(raw, '.');
	size_t digits = dot ? strspn(dot + 1, "0123456789") : 0;

	return digits ? dot + 1 + digits : nullptr;
}

static void qualify(struct binary *binary, struct symbol *symbol, Dwarf_Die *die)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin = *die, *scopes;

	/* The entry of a clone stands outside the host, and refers to one inside. */
	for (int hops = 0; hops < 4; hops++)
		dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, &attribute), &origin);

	int n = dwarf_getscopes_die(&origin, &scopes);
	const char *host = nullptr;
	struct str stem = { symbol->raw, strcspn(symbol->raw, ".") };
	/* An OpenMP region lies inside its procedure, but takes that procedure's host. */
	bool in_own_procedure = strstr(symbol->raw, "._omp_fn.");

	for (int i = 1; i < n; i++) {
		int tag = dwarf_tag(&scopes[i]);
		const char *own = dwarf_diename(&scopes[i]);

		if (in_own_procedure)
			in_own_procedure = !str_eq(str_of(own), stem);
		else if (own && (tag == DW_TAG_subprogram || (host && tag == DW_TAG_module)))
			host = host ? arena_printf(&binary->arena, "%s::%s", own, host).p : own;
	}
	if (n > 0)
		free(scopes);
	if (!host)
		return;

	/* ".cold" must stay last, for the part to be joined to its function. */
	const char *suffix = after_serial_number(symbol->raw);
	const char *cold = strstr(suffix, ".cold") ? strstr(suffix, ".cold") : strchr(suffix, '\0');

	symbol->raw = arena_printf(&binary->arena, "%.*s%.*s [%s]%s", STR_FMT(stem),
				   (int)(cold - suffix), suffix, host, cold)
			      .p;
}

static int visit_function(Dwarf_Die *die, void *context)
{
	struct contained_procedures *procedures = context;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		uint32_t id = pairs_find(&procedures->addresses, start, 0);

		if (id != NO_ID && after_serial_number(procedures->symbols.v[id]->raw))
			qualify(procedures->binary, procedures->symbols.v[id], die);
	}
	return DWARF_CB_OK;
}

void load_fortran_hosts(struct binary *binary)
{
	struct contained_procedures procedures = { .binary = binary };
	struct dwarf_file file = {};
	Dwarf_Die unit;

	if (!binary->symtab.naming.fortran || binary->symtab.naming.raw)
		return;
	vec_each(symbol, &binary->symtab.symbols) {
		if (symbol->flags & SYMBOL_TYPED && after_serial_number(symbol->raw) &&
		    pairs_add(&procedures.addresses, symbol->address, 0) == procedures.symbols.n)
			vec_add(&procedures.symbols, symbol);
	}
	if (procedures.symbols.n && dwarf_file_open(&file, binary, 1)) {
		for (Dwarf_CU *cu = nullptr; !dwarf_get_units(file.handles[0], cu, &cu, nullptr,
							      nullptr, &unit, nullptr);) {
			if (unit.cu)
				dwarf_getfuncs(&unit, visit_function, &procedures, 0);
		}
	}
	dwarf_file_close(&file);
	pairs_free(&procedures.addresses);
	vec_free(&procedures.symbols);
}
