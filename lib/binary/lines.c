#include "binary/lines.h"

#include <dwarf.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/parallel.h"
#include "binary/elf_file.h"
#include "binary/unit.h"

#include <elfutils/libdwelf.h>

#define WORKERS_MAX 8
#define NEAR_ROWS 16

struct lines {
	struct binary *binary;
	bool inlines;
	Elf *elf;
	Dwarf *dwarf[WORKERS_MAX]; /* a handle serves one thread at a time */
	VEC(struct compile_unit) units;
	struct spans unit_at;
	VEC(struct compile_unit *) wanted;
	struct str root;
	/* Inlined functions' names, by the address of the name in the DWARF. */
	struct pairs named;
	VEC(struct str) names;
	/* Where functions are defined, for the units that lines_declaration() was asked about. */
	VEC(struct declarations {
		struct spans functions;	 /* numbers in `places` */
		VEC(struct pair) places; /* file and line */
		bool loaded;
	})
	declared;
	struct arena arena;
};

static bool has_dwarf(Elf *elf)
{
	return elf &&
	       (elf_section_named(elf, ".debug_info") || elf_section_named(elf, ".zdebug_info"));
}

/* Cut @root back to the deepest directory that also holds @directory. */
static void narrow_root(struct str *root, struct str directory)
{
	size_t shared = 0;

	if (!root->p)
		*root = directory;
	for (size_t i = 0; i <= root->len && i <= directory.len; i++) {
		bool root_breaks = i == root->len || root->p[i] == '/';

		if (root_breaks && (i == directory.len || directory.p[i] == '/'))
			shared = i;
		if (i < root->len && i < directory.len && root->p[i] != directory.p[i])
			break;
	}
	root->len = shared;
}

static void index_units(struct lines *lines)
{
	Dwarf_Die die;

	for (Dwarf_CU *cu = NULL;
	     !dwarf_get_units(lines->dwarf[0], cu, &cu, NULL, NULL, &die, NULL);) {
		if (!die.cu ||
		    !die_add_ranges(&die, lines->binary, &lines->unit_at, lines->units.n))
			continue;

		const char *directory = die_own_string(&die, DW_AT_comp_dir);

		vec_add(&lines->units, (struct compile_unit){ .offset = dwarf_dieoffset(&die),
							      .directory = directory });
		if (directory && directory[0] == '/')
			narrow_root(&lines->root, str_of(directory));
	}
	/* Several units may claim one inline function. The linker kept the first, so that must win.
	 */
	for (size_t i = 0, n = lines->unit_at.list.n; i < n / 2; i++) {
		struct span *list = lines->unit_at.list.v, first = list[i];

		list[i] = list[n - 1 - i];
		list[n - 1 - i] = first;
	}
	spans_build(&lines->unit_at);
}

/* libdw opens the file that dwz leaves shared data in by itself, so see that it cannot block. */
static bool shared_file_is_safe(const struct lines *lines)
{
	const struct binary *binary = lines->binary;
	const char *name;
	const void *id;

	if (dwelf_dwarf_gnu_debugaltlink(lines->dwarf[0], &name, &id) <= 0)
		return true;

	char *path = file_beside(binary->debug.elf ? binary->debug.path : binary->path, name);
	bool safe = !file_is_special(path);

	free(path);
	return safe;
}

struct lines *lines_open(struct binary *binary, bool inlines)
{
	Elf *elf = has_dwarf(binary->file.elf) ? binary->file.elf : binary_debug_elf(binary);
	GElf_Ehdr header;

	/* The DWARF of a relocatable file has no addresses yet. */
	if (!has_dwarf(elf) || !gelf_getehdr(elf, &header) || header.e_type == ET_REL)
		return NULL;

	struct lines *lines = mem_zero(1, sizeof(*lines));

	*lines = (struct lines){ .binary = binary, .inlines = inlines, .elf = elf };
	lines->dwarf[0] = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!lines->dwarf[0] || !shared_file_is_safe(lines)) {
		lines_close(lines);
		return NULL;
	}
	index_units(lines);
	lines->root = escape(&lines->arena, lines->root);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	for (size_t i = 0; i < WORKERS_MAX; i++)
		dwarf_end(lines->dwarf[i]);
	vec_each(unit, &lines->units)
		unit_free(unit);
	vec_each(declared, &lines->declared) {
		spans_free(&declared->functions);
		vec_free(&declared->places);
	}
	vec_free(&lines->declared);
	vec_free(&lines->units);
	vec_free(&lines->wanted);
	vec_free(&lines->names);
	spans_free(&lines->unit_at);
	pairs_free(&lines->named);
	arena_free(&lines->arena);
	free(lines);
}

struct str lines_root(const struct lines *lines)
{
	return lines->root;
}

void lines_want(struct lines *lines, uint64_t address)
{
	uint32_t id = spans_find(&lines->unit_at, address).id;

	if (id == NO_ID || lines->units.v[id].wanted || lines->units.v[id].loaded)
		return;
	lines->units.v[id].wanted = true;
	vec_add(&lines->wanted, &lines->units.v[id]);
}

static void load_one(void *context, unsigned worker, size_t index)
{
	struct lines *lines = context;

	if (!lines->wanted.v[index]->loaded)
		unit_load(lines->wanted.v[index], lines->dwarf[worker], lines->binary,
			  lines->inlines);
}

void lines_load_wanted(struct lines *lines)
{
	unsigned most = (unsigned)MIN(MIN(parallel_processors(), WORKERS_MAX), lines->wanted.n);
	unsigned workers = 1;

	for (; workers < most; workers++) {
		if (!lines->dwarf[workers])
			lines->dwarf[workers] = dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL);
		if (!lines->dwarf[workers])
			break;
	}
	parallel_for(lines->wanted.n, workers, load_one, lines);
	lines->wanted.n = 0;
}

/* @name as seen from @directory. Only leading ".." are resolved: later ones may cross links. */
static struct str resolve(struct arena *arena, struct str directory, struct str name)
{
	/* libdw has already put the directory before some names. */
	if (str_starts(name, directory) && str_starts(str_from(name, directory.len), STR("/")))
		name = str_from(name, directory.len + 1);
	else if (str_starts(name, STR("/")) || (name.len > 1 && name.p[1] == ':'))
		return name;
	name = str_without_dot(name);
	while (str_starts(name, STR("../")) && directory.len > 1 && directory.p[0] == '/') {
		directory = str_between(directory.p, str_basename(directory).p - 1);
		name = str_from(name, 3);
	}
	return str_without_dot(arena_printf(arena, "%.*s/%.*s", STR_FMT(directory), STR_FMT(name)));
}

static struct str file_name(struct lines *lines, struct compile_unit *unit, uint32_t file)
{
	if (file >= unit->file_names.n)
		return STR("");
	if (!unit->file_names.v[file].p) {
		struct str name = str_of(dwarf_filesrc(unit->files, file, NULL, NULL)),
			   root = lines->root;
		struct str directory =
			unit->directory && *unit->directory ? str_of(unit->directory) : STR(".");

		name = escape(&lines->arena, resolve(&lines->arena, directory, name));
		if (root.len && str_starts(name, root) &&
		    str_starts(str_from(name, root.len), STR("/")))
			name = str_from(name, root.len + 1);
		unit->file_names.v[file] = name;
	}
	return unit->file_names.v[file];
}

/* The first row past @address. Addresses mostly rise, so it is mostly near the last one. */
static size_t row_after(struct compile_unit *unit, uint64_t address)
{
	const struct line_row *rows = unit->rows.v;
	size_t from = unit->last_row, n = MIN(NEAR_ROWS, unit->rows.n - from);

	if (n && rows[from].address <= address && address < rows[from + n - 1].address)
		from += count_up_to(rows + from, n, sizeof(*rows), address);
	else
		from = vec_count_up_to(&unit->rows, address);
	unit->last_row = from - (from > 0);
	return from;
}

struct place lines_at(struct lines *lines, uint64_t address)
{
	struct span span = spans_find(&lines->unit_at, address);
	struct place place = { .end = span.end, .call = NO_ID };

	if (span.id == NO_ID)
		return place;

	struct compile_unit *unit = place.unit = &lines->units.v[span.id];

	if (!unit->loaded)
		unit_load(unit, lines->dwarf[0], lines->binary, lines->inlines);

	size_t next = row_after(unit, address);
	struct span call = spans_find(&unit->innermost, address);

	if (next < unit->rows.n)
		place.end = MIN(place.end, unit->rows.v[next].address);
	if (next) {
		place.file = file_name(lines, unit, unit->rows.v[next - 1].file);
		place.line = unit->rows.v[next - 1].line;
	}
	place.end = MIN(place.end, call.end);
	place.call = call.id;
	return place;
}

struct declaration_walk {
	const struct binary *binary;
	struct declarations *declared;
};

static int add_declaration(Dwarf_Die *die, void *context)
{
	struct declaration_walk *walk = context;
	struct declarations *declared = walk->declared;
	Dwarf_Attribute attribute;
	Dwarf_Word file;
	int line;

	/* A file's number means nothing outside the unit that gives it. */
	if (!dwarf_formudata(dwarf_attr_integrate(die, DW_AT_decl_file, &attribute), &file) &&
	    attribute.cu == die->cu && !dwarf_decl_line(die, &line) &&
	    die_add_ranges(die, walk->binary, &declared->functions, declared->places.n))
		vec_add(&declared->places, (struct pair){ file, (uint64_t)line });
	return DWARF_CB_OK;
}

struct place lines_declaration(struct lines *lines, uint64_t address)
{
	struct place place = { .unit = lines_at(lines, address).unit, .call = NO_ID };
	Dwarf_Die die;

	if (!place.unit)
		return place;
	vec_extend(&lines->declared, lines->units.n);

	struct declarations *declared = &lines->declared.v[place.unit - lines->units.v];

	if (!declared->loaded && dwarf_offdie(lines->dwarf[0], place.unit->offset, &die)) {
		dwarf_getfuncs(&die, add_declaration,
			       &(struct declaration_walk){ lines->binary, declared }, 0);
		spans_build(&declared->functions);
	}
	declared->loaded = true;

	uint32_t id = spans_find(&declared->functions, address).id;

	if (id != NO_ID) {
		place.file = file_name(lines, place.unit, (uint32_t)declared->places.v[id].a);
		place.line = (uint32_t)declared->places.v[id].b;
	}
	return place;
}

static struct str inlined_name(struct lines *lines, Dwarf_Die *die)
{
	const char *raw = die_string(die, DW_AT_linkage_name);

	raw = raw ? raw : die_string(die, DW_AT_MIPS_linkage_name);
	raw = raw ? raw : die_string(die, DW_AT_name);
	if (!raw || !*raw)
		return STR("[unknown]");

	uint32_t id = pairs_add(&lines->named, (uintptr_t)raw, 0);

	if (id == lines->names.n)
		vec_add(&lines->names,
			demangle(&lines->binary->symtab.naming, str_of(raw), &lines->arena));
	return lines->names.v[id];
}

struct str lines_step_out(struct lines *lines, struct place *place)
{
	struct inlined_call *call = &place->unit->calls.v[place->call];

	if (!call->name.p)
		call->name = inlined_name(lines, &call->die);
	place->file = file_name(lines, place->unit, call->file);
	place->line = call->line;
	place->call = call->parent;
	return call->name;
}

const char *lines_damage(const struct lines *lines)
{
	vec_each(unit, &lines->units) {
		if (unit->damage)
			return unit->damage;
	}
	return NULL;
}
