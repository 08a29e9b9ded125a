#include "binary/unit.h"

#include <dwarf.h>

#include "base/file.h"

/* Passing over an entry costs as much as all it holds, so unbounded nesting would be quadratic. */
#define NESTING_MAX 1024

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
		/* Discarded code is moved to address 0 or thereabouts. */
		if (binary_section_at(binary, start) || symtab_function_at(&binary->symtab, start))
			spans_add(spans, start, end, id);
	}
	return spans->list.n > before;
}

static struct unit_name name_copy(struct compile_unit *unit, const char *raw)
{
	return (struct unit_name){ .raw = arena_copy(&unit->arena, str_of(raw)).p };
}

static inline void add_row(struct compile_unit *unit, struct line_row row)
{
	/* Of the rows at one address the last counts. */
	if (unit->rows.n && vec_last(&unit->rows)->address == row.address)
		unit->rows.n--;
	if (!unit->rows.n || vec_last(&unit->rows)->line != row.line ||
	    vec_last(&unit->rows)->file != row.file)
		vec_add(&unit->rows, row);
}

static void load_rows(struct compile_unit *unit, Dwarf_Die *die)
{
	Dwarf_Lines *table;
	Dwarf_Files *names;
	size_t n, files;

	if (!dwarf_hasattr(die, DW_AT_stmt_list))
		return;
	if (dwarf_getsrclines(die, &table, &n) || dwarf_getsrcfiles(die, &names, &files)) {
		unit->damage = dwarf_errmsg(-1);
		return;
	}
	for (size_t i = 0; i < files; i++)
		vec_add(&unit->files, name_copy(unit, dwarf_filesrc(names, i, NULL, NULL)));
	vec_reserve(&unit->rows, n);
	for (size_t i = 0; i < n; i++) {
		Dwarf_Line *line = dwarf_onesrcline(table, i);
		Dwarf_Files *owner;
		Dwarf_Addr address;
		size_t file;
		int number;
		bool ends;

		dwarf_lineaddr(line, &address);
		dwarf_lineno(line, &number);
		dwarf_lineendsequence(line, &ends);
		if (ends || dwarf_line_file(line, &owner, &file))
			add_row(unit, (struct line_row){ address, 0, NO_ID });
		else
			add_row(unit,
				(struct line_row){ address, (uint32_t)number, (uint32_t)file });
	}
	vec_trim(&unit->rows);
}

/* Lambdas and Rust's methods put code inside types, so only what cannot hold any is passed over. */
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
	struct pairs origins; /* the entries that the unit's `functions` were named from */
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

	if (id == walk->unit->functions.n) {
		const char *raw = die_string(die, DW_AT_linkage_name);

		raw = raw ? raw : die_string(die, DW_AT_MIPS_linkage_name);
		vec_add(&walk->unit->functions,
			name_copy(walk->unit, raw ? raw : die_string(die, DW_AT_name)));
	}
	return id;
}

/* Returns the call that the entry's children lie in. */
static uint32_t visit(struct call_walk *walk, Dwarf_Die *die, int tag, uint32_t parent)
{
	struct compile_unit *unit = walk->unit;

	if (tag == DW_TAG_subprogram)
		return NO_ID;
	if (tag != DW_TAG_inlined_subroutine)
		return parent;
	die_add_ranges(die, walk->binary, &unit->innermost, unit->calls.n);
	vec_add(&unit->calls,
		(struct inlined_call){ .function = inlined_function(walk, die),
				       .parent = parent,
				       .file = die_number(die, DW_AT_call_file, NO_ID),
				       .line = die_number(die, DW_AT_call_line, 0) });
	return (uint32_t)(unit->calls.n - 1);
}

static void load_calls(struct compile_unit *unit, Dwarf_Die *root, const struct binary *binary)
{
	VEC(struct level {
		Dwarf_Die die;
		uint32_t call;
	})
	path = { 0 };
	struct level next = { .call = NO_ID };
	struct call_walk walk = { .unit = unit, .binary = binary };

	for (bool more = !dwarf_child(root, &next.die); more;) {
		struct level here = next;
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
	spans_build(&unit->innermost);
}

/* libdw opens a split unit's file itself, beside the binary or where it was compiled. */
static bool split_file_is_safe(const struct compile_unit *unit, const char *name,
			       const struct binary *binary)
{
	const char *home = binary->debug.elf ? binary->debug.path : binary->path;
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

void unit_load(struct compile_unit *unit, Dwarf *dwarf, const struct binary *binary, bool inlines)
{
	Dwarf_Die die, split = { 0 };

	if (!dwarf_offdie(dwarf, unit->offset, &die)) {
		unit->damage = dwarf_errmsg(-1);
		return;
	}
	load_rows(unit, &die);

	if (!inlines)
		return;

	const char *split_name = die_own_string(&die, DW_AT_dwo_name);

	if (!split_name)
		split_name = die_own_string(&die, DW_AT_GNU_dwo_name);
	if (split_name && split_file_is_safe(unit, split_name, binary))
		dwarf_cu_info(die.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
	if (split_name && !split.cu)
		unit->damage = arena_printf(&unit->arena, "%s was not found", split_name).p;
	load_calls(unit, split.cu ? &split : &die, binary);
}

void unit_free(struct compile_unit *unit)
{
	arena_free(&unit->arena);
	vec_free(&unit->files);
	vec_free(&unit->functions);

	vec_free(&unit->rows);
	vec_free(&unit->calls);
	spans_free(&unit->innermost);
}
