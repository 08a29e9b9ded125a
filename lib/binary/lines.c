#include "binary/lines.h"
#include "binary/function_names.h"

#include <dwarf.h>

#include "base/escape.h"
#include "base/parallel.h"
#include "binary/compile_unit.h"
#include "binary/source_path.h"

struct lines {
	struct binary *binary;
	struct dwarf_file dwarf;
	bool inlines;
	VEC(struct compile_unit) units;
	struct spans unit_at; /* positions in `units` */
	struct str raw_root, root;

	VEC(struct compile_unit *) wanted;
	struct parallel *loading; /* the threads that load `wanted`, or null */

	/* The units share most of their inlined functions, so each name is demangled once. */
	struct strings raw_names;
	VEC(struct str) names;
	struct arena arena;
};

static void index_units(struct lines *lines)
{
	struct spans *at = &lines->unit_at;
	Dwarf_Die die;

	for (Dwarf_CU *cu = nullptr;
	     !dwarf_get_units(lines->dwarf.handles[0], cu, &cu, nullptr, nullptr, &die, nullptr);) {
		if (!die.cu || !die_add_ranges(&die, lines->binary, at, lines->units.n))
			continue;

		const char *directory = die_own_string(&die, DW_AT_comp_dir);

		vec_add(&lines->units, (struct compile_unit){ .offset = dwarf_dieoffset(&die),
							      .directory = directory });
		if (directory && directory[0] == '/' && !lines->binary->options.full_paths)
			source_root_narrow(&lines->raw_root, str_of(directory));
	}
	/*
	 * Several units may claim one inline function, and the linker kept the first unit's copy.
	 * spans_build() prefers the last range, so reverse them.
	 */
	for (size_t i = 0, n = at->list.n; i < n / 2; i++) {
		struct span first = at->list.v[i];

		at->list.v[i] = at->list.v[n - 1 - i];
		at->list.v[n - 1 - i] = first;
	}
	spans_build(at);
}

struct lines *lines_open(struct binary *binary, bool inlines)
{
	struct lines *lines = mem_zero(1, sizeof(*lines));

	lines->binary = binary;
	lines->inlines = inlines;
	if (!dwarf_file_open(&lines->dwarf, binary, parallel_processors())) {
		lines_close(lines);
		return nullptr;
	}
	index_units(lines);
	lines->root = escape(&lines->arena, lines->raw_root);
	return lines;
}

static void finish_loading(struct lines *lines)
{
	if (!lines->loading)
		return;
	parallel_finish(lines->loading);
	lines->loading = nullptr;
	lines->wanted.n = 0;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	finish_loading(lines);
	vec_each(unit, &lines->units)
		compile_unit_free(unit);
	dwarf_file_close(&lines->dwarf);
	vec_free(&lines->units);
	vec_free(&lines->wanted);
	vec_free(&lines->names);
	spans_free(&lines->unit_at);
	strings_free(&lines->raw_names);
	arena_free(&lines->arena);
	free(lines);
}

struct str lines_root(const struct lines *lines)
{
	return lines->root;
}

bool lines_want(struct lines *lines, uint64_t address)
{
	uint32_t id = spans_find(&lines->unit_at, address).id;

	if (id == NO_ID || lines->units.v[id].loaded)
		return false;
	if (!lines->units.v[id].wanted) {
		finish_loading(lines);
		lines->units.v[id].wanted = true;
		vec_add(&lines->wanted, &lines->units.v[id]);
	}
	return true;
}

static void load_unit(struct lines *lines, unsigned worker, struct compile_unit *unit)
{
	compile_unit_load(unit, &lines->dwarf, worker, lines->binary, lines->inlines);
	unit->loaded = true;
}

static void load_wanted_unit(void *context, unsigned worker, size_t index)
{
	struct lines *lines = context;

	load_unit(lines, worker, lines->wanted.v[index]);
}

static void start_loading(struct lines *lines)
{
	if (!lines->loading)
		lines->loading = parallel_start(lines->wanted.n, lines->dwarf.n_handles,
						load_wanted_unit, lines);
}

void lines_load_wanted(struct lines *lines)
{
	start_loading(lines);
	finish_loading(lines);
}

/* Return once @unit is loaded. Other threads go on with the rest of the wanted units. */
static void await_unit(struct lines *lines, struct compile_unit *unit)
{
	if (!unit->wanted) {
		load_unit(lines, 0, unit);
		return;
	}
	start_loading(lines);
	while (!unit->loaded && parallel_help(lines->loading))
		continue;
	if (!unit->loaded)
		finish_loading(lines);
}

static void show_file(struct lines *lines, const struct compile_unit *unit,
		      struct source_file *file)
{
	struct str name = file->name;

	if (file->directory.len)
		name = arena_printf(&lines->arena, "%.*s/%.*s", STR_FMT(file->directory),
				    STR_FMT(name));
	file->shown = escape(&lines->arena, source_path_shown(&lines->arena, lines->raw_root,
							      str_of(unit->directory), name));
}

static inline struct str file_name(struct lines *lines, struct compile_unit *unit, uint64_t number)
{
	if (number >= unit->table.files.n)
		return STR("");

	struct source_file *file = &unit->table.files.v[number];

	if (!file->shown.p && file->name.len)
		show_file(lines, unit, file);
	return file->shown;
}

struct place lines_at(struct lines *lines, uint64_t address)
{
	struct span span = spans_find(&lines->unit_at, address);

	if (span.id == NO_ID)
		return (struct place){ .end = span.end, .call = NO_ID };

	struct compile_unit *unit = &lines->units.v[span.id];

	if (!unit->loaded)
		await_unit(lines, unit);

	struct span call = spans_find(&unit->innermost_call, address);
	struct place place = { .end = MIN(span.end, call.end), .call = call.id, .unit = unit };
	const struct line_row *rows = unit->table.rows.v;
	size_t next = vec_count_up_to(&unit->table.rows, address);

	if (next < unit->table.rows.n)
		place.end = MIN(place.end, rows[next].address);
	if (next) {
		place.file = file_name(lines, unit, rows[next - 1].file);
		place.line = rows[next - 1].line;
	}
	return place;
}

void lines_keep_codeless(struct lines *lines)
{
	vec_each(unit, &lines->units)
		unit->table.keeps_codeless = true;
}

bool lines_codeless_at(struct lines *lines, uint64_t from, uint64_t to, size_t index,
		       struct place *place)
{
	*place = lines_at(lines, from);
	if (!place->unit)
		return false;

	const struct line_table *table = &place->unit->table;

	index += from ? vec_count_up_to(&table->codeless, from - 1) : 0;
	if (index >= table->codeless.n || table->codeless.v[index].address > to)
		return false;
	place->file = file_name(lines, place->unit, table->codeless.v[index].file);
	place->line = table->codeless.v[index].line;
	return true;
}

/* The entry of the function at @address in @unit, which may be null; or null. */
static Dwarf_Die *function_die(struct lines *lines, struct compile_unit *unit, uint64_t address)
{
	uint32_t id = unit ? spans_find(&unit->function_at, address).id : NO_ID;

	finish_loading(lines); /* the entry belongs to some thread's handle */
	return id == NO_ID ? nullptr : &unit->functions.v[id];
}

bool lines_is_optimized(struct lines *lines, uint64_t address)
{
	Dwarf_Die unit, *die = function_die(lines, lines_at(lines, address).unit, address);

	if (!die || !dwarf_diecu(die, &unit, nullptr, nullptr))
		return false;

	const char *producer = die_own_string(&unit, DW_AT_producer), *level = nullptr;

	/* clang describes call sites only when it optimizes. gcc lists its options. */
	if (!str_starts(str_of(producer), STR("GNU")))
		return dwarf_hasattr(die, DW_AT_call_all_calls) ||
		       dwarf_hasattr(die, DW_AT_GNU_all_call_sites);
	for (const char *at = producer; (at = strstr(at, " -O")); at++)
		level = at + strlen(" -O");
	return level && *level != '0';
}

struct place lines_declaration(struct lines *lines, uint64_t address)
{
	struct place place = { .unit = lines_at(lines, address).unit, .call = NO_ID };
	Dwarf_Die *die = function_die(lines, place.unit, address);
	Dwarf_Attribute attribute;
	Dwarf_Word file;
	int line;

	if (!die)
		return place;
	/* A file's number means nothing outside the unit that gives it. */
	if (!dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) &&
	    attribute.cu == die->cu && !dwarf_decl_line(die, &line)) {
		place.file = file_name(lines, place.unit, file);
		place.line = (uint32_t)line;
	}
	return place;
}

static struct str show_function(struct lines *lines, const char *raw)
{
	if (!raw || !*raw)
		return STR("[unknown]");

	uint32_t id = strings_add(&lines->raw_names, str_of(raw));

	if (id == lines->names.n)
		vec_add(&lines->names,
			symtab_demangle(&lines->binary->symtab, lines->raw_names.keys.v[id]));
	return lines->names.v[id];
}

struct str lines_step_out(struct lines *lines, struct place *place)
{
	const struct inlined_call *call = &place->unit->calls.v[place->call];
	struct inlined_function *function = &place->unit->inlined.v[call->function];

	if (!function->shown.p)
		function->shown = show_function(lines, function->raw);
	place->file = file_name(lines, place->unit, call->file);
	place->line = call->line;
	place->call = call->parent;
	return function->shown;
}

void lines_inlined_functions(struct lines *lines, struct strings *raw_names)
{
	vec_each(span, &lines->unit_at.list)
		lines_want(lines, span->start);
	lines_load_wanted(lines);
	vec_each(unit, &lines->units) {
		vec_each(function, &unit->inlined)
			strings_add(raw_names, str_of(function->raw));
	}
}

const char *lines_damage(struct lines *lines)
{
	const char *damage = lines->dwarf.problem;

	finish_loading(lines);
	vec_each(unit, &lines->units)
		damage = damage ? damage : unit->damage;
	return damage;
}
