#include "binary/compile_unit.h"

#include <dwarf.h>

#include "base/file.h"

/* Skipping an entry costs as much as all it holds, so deep nesting would take quadratic time. */
#define NESTING_MAX 1024

/* In place of a parent call: the enclosing function has no code, or the linker dropped it. */
#define NO_CODE (NO_ID - 1)

static const char *die_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr_integrate(die, attribute, &value));
}

const char *die_own_string(Dwarf_Die *die, unsigned attribute)
{
	Dwarf_Attribute value;

	return dwarf_formstring(dwarf_attr(die, attribute, &value));
}

static uint32_t die_number(Dwarf_Die *die, unsigned attribute, uint32_t absent)
{
	Dwarf_Attribute value;
	Dwarf_Word number;

	return dwarf_formudata(dwarf_attr(die, attribute, &value), &number) ? absent
									    : (uint32_t)number;
}

bool die_add_ranges(Dwarf_Die *die, const struct binary *binary, struct spans *spans, size_t id)
{
	size_t before = spans->list.n;
	Dwarf_Addr base, start, end;

	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
		if (is_linked_code(binary, start, end))
			spans_add(spans, start, end, id);
	}
	return spans->list.n > before;
}

/* Types count too, because lambdas and Rust's methods are described inside them. */
static bool may_hold_code(Dwarf_Die *die, int tag)
{
	switch (tag) {
	case DW_TAG_subprogram:
		return !dwarf_hasattr(die, DW_AT_declaration);
	case DW_TAG_inlined_subroutine:
	case DW_TAG_lexical_block:
	case DW_TAG_try_block:
	case DW_TAG_catch_block:
	case DW_TAG_namespace:
	case DW_TAG_module:
	case DW_TAG_class_type:
	case DW_TAG_structure_type:
	case DW_TAG_union_type:
	case DW_TAG_enumeration_type:
		return true;
	default:
		return false;
	}
}

struct call_walk {
	struct compile_unit *unit;
	const struct binary *binary;
	struct pairs origins; /* the entries that the unit's `inlined` were named from */
};

static uint32_t inlined_function(struct call_walk *walk, Dwarf_Die *call)
{
	Dwarf_Attribute attribute;
	Dwarf_Die origin;
	Dwarf_Die *die =
		dwarf_formref_die(dwarf_attr(call, DW_AT_abstract_origin, &attribute), &origin)
			? &origin
			: call;
	uint32_t id = pairs_add(&walk->origins, (uintptr_t)die->addr, 0);

	if (id == walk->unit->inlined.n) {
		const char *raw = die_string(die, DW_AT_linkage_name);

		raw = raw ? raw : die_string(die, DW_AT_MIPS_linkage_name);
		vec_add(&walk->unit->inlined,
			(struct inlined_function){ .raw = raw ? raw
							      : die_string(die, DW_AT_name) });
	}
	return id;
}

/* Record a function or an inlined call. Returns the parent call of the entry's children. */
static uint32_t visit(struct call_walk *walk, Dwarf_Die *die, int tag, uint32_t parent)
{
	struct compile_unit *unit = walk->unit;
	Dwarf_Addr base, start, end;

	if (tag == DW_TAG_subprogram) {
		if (!die_add_ranges(die, walk->binary, &unit->function_at, unit->functions.n))
			return NO_CODE;
		vec_add(&unit->functions, *die);
		return NO_ID;
	}
	if (tag != DW_TAG_inlined_subroutine || parent == NO_CODE)
		return parent;
	for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;)
		spans_add(&unit->innermost_call, start, end, unit->calls.n);
	vec_add(&unit->calls,
		(struct inlined_call){ .function = inlined_function(walk, die),
				       .parent = parent,
				       .file = die_number(die, DW_AT_call_file, NO_ID),
				       .line = die_number(die, DW_AT_call_line, 0) });
	return (uint32_t)(unit->calls.n - 1);
}

static void load_calls(struct compile_unit *unit, Dwarf_Die *root, const struct binary *binary)
{
	VEC(struct die_level {
		Dwarf_Die die;
		uint32_t call;
	})
	path = {};
	struct die_level next = { .call = NO_ID };
	struct call_walk walk = { .unit = unit, .binary = binary };

	for (bool more = !dwarf_child(root, &next.die); more;) {
		struct die_level here = next;
		int tag = dwarf_tag(&here.die);

		if (may_hold_code(&here.die, tag)) {
			next.call = visit(&walk, &here.die, tag, here.call);
			if (path.n < NESTING_MAX && !dwarf_child(&here.die, &next.die)) {
				vec_add(&path, here);
				continue;
			}
		}
		while (!(more = !dwarf_siblingof(&here.die, &next.die)) && path.n)
			here = path.v[--path.n];
		next.call = here.call;
	}
	vec_free(&path);
	pairs_free(&walk.origins);
	spans_build(&unit->innermost_call);
	spans_build(&unit->function_at);
}

/* libdw opens a .dwo file itself, beside @home or where it was compiled. A FIFO would block it. */
static bool split_file_is_safe(const struct compile_unit *unit, const char *name, const char *home)
{
	char *compiled = mem_printf("%s/%s", unit->directory ? unit->directory : ".", name);
	char *places[] = { file_beside(home, name), file_beside(home, compiled) };
	bool safe = true;

	for (size_t i = 0; i < ARRAY_SIZE(places); i++) {
		safe &= !file_is_special(places[i]);
		free(places[i]);
	}
	free(compiled);
	return safe;
}

void compile_unit_load(struct compile_unit *unit, const struct dwarf_file *dwarf, unsigned handle,
		       const struct binary *binary, bool inlines)
{
	Dwarf_Die die, split = {};
	Dwarf_Attribute attribute;
	Dwarf_Word offset;

	if (!dwarf_offdie(dwarf->handles[handle], unit->offset, &die)) {
		unit->damage = mem_printf("%s", dwarf_errmsg(-1));
		return;
	}
	if (!dwarf_formudata(dwarf_attr(&die, DW_AT_stmt_list, &attribute), &offset) &&
	    !line_table_read(&unit->table, dwarf, offset, binary))
		unit->damage = mem_printf("a line table is damaged");
	if (!inlines)
		return;

	const char *split_name = die_own_string(&die, DW_AT_dwo_name);

	if (!split_name)
		split_name = die_own_string(&die, DW_AT_GNU_dwo_name);
	if (split_name && split_file_is_safe(unit, split_name, dwarf->path))
		dwarf_cu_info(die.cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
	if (split_name && !split.cu && !unit->damage)
		unit->damage = mem_printf("%s was not found, or libdw cannot read it", split_name);
	load_calls(unit, split.cu ? &split : &die, binary);
}

void compile_unit_free(struct compile_unit *unit)
{
	free(unit->damage);
	line_table_free(&unit->table);
	vec_free(&unit->inlined);
	vec_free(&unit->calls);
	vec_free(&unit->functions);
	spans_free(&unit->innermost_call);
	spans_free(&unit->function_at);
}
