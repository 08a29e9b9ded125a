#include "binary/lines.h"

#include <dwarf.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/parallel.h"
#include "binary/elf_file.h"
#include "binary/unit.h"

#include <elfutils/libdwelf.h>

#define WORKERS_MAX 8
#define ROWS_AHEAD 64
/* A new handle walks the headers of the units again, each at about the cost of this many rows. */
#define ROWS_PER_UNIT 64

struct lines {
	struct binary *binary;
	bool inlines;
	Elf *elf;
	Dwarf *dwarf;
	bool has_shared_file;
	/* A handle serves one thread at a time, and keeps every row that it has read. */
	struct worker {
		Dwarf *dwarf;
		size_t rows;
	} workers[WORKERS_MAX];
	struct parallel *loading; /* of `wanted`, or NULL */
	VEC(struct compile_unit) units;
	struct spans unit_at;
	struct span last_unit;
	VEC(struct compile_unit *) wanted;
	/* By symbol: where its first instruction is from, or line 0. Callees are looked up at
	 * random. */
	struct entry {
		uint32_t line, file;
	} * entries;
	struct str root;
	/* The units share most of their inlined functions, which are demangled once. */
	struct names raw_names;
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
	     !dwarf_get_units(lines->dwarf, cu, &cu, NULL, NULL, &die, NULL);) {
		if (!die.cu ||
		    !die_add_ranges(&die, lines->binary, &lines->unit_at, lines->units.n))
			continue;

		const char *directory = die_own_string(&die, DW_AT_comp_dir);

		vec_add(&lines->units, (struct compile_unit){ .offset = dwarf_dieoffset(&die),
							      .directory = directory });
		if (directory && directory[0] == '/')
			narrow_root(&lines->root, str_of(directory));
	}
	/* Several units may claim one inline function. The linker kept the first. */
	for (size_t i = 0, n = lines->unit_at.list.n; i < n / 2; i++) {
		struct span *list = lines->unit_at.list.v, first = list[i];

		list[i] = list[n - 1 - i];
		list[n - 1 - i] = first;
	}
	spans_build(&lines->unit_at);
}

/* libdw opens the file that dwz leaves shared data in by itself, so see that it cannot block. */
static bool shared_file_is_safe(struct lines *lines)
{
	const struct binary *binary = lines->binary;
	const char *name;
	const void *id;

	lines->has_shared_file = dwelf_dwarf_gnu_debugaltlink(lines->dwarf, &name, &id) > 0;
	if (!lines->has_shared_file)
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
	lines->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!lines->dwarf || !shared_file_is_safe(lines)) {
		lines_close(lines);
		return NULL;
	}
	index_units(lines);
	lines->entries = mem_zero(binary->symtab.symbols.n, sizeof(*lines->entries));
	lines->root = escape(&lines->arena, lines->root);
	return lines;
}

static void finish_loading(struct lines *lines)
{
	if (!lines->loading)
		return;
	parallel_finish(lines->loading);
	lines->loading = NULL;
	lines->wanted.n = 0;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	finish_loading(lines);
	for (size_t i = 0; i < WORKERS_MAX; i++)
		dwarf_end(lines->workers[i].dwarf);
	dwarf_end(lines->dwarf);
	vec_each(unit, &lines->units)
		unit_free(unit);
	vec_each(declared, &lines->declared) {
		spans_free(&declared->functions);
		vec_free(&declared->places);
	}
	free(lines->entries);
	vec_free(&lines->declared);
	vec_free(&lines->units);
	vec_free(&lines->wanted);
	vec_free(&lines->names);
	spans_free(&lines->unit_at);
	names_free(&lines->raw_names);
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
	finish_loading(lines);
	lines->units.v[id].wanted = true;
	vec_add(&lines->wanted, &lines->units.v[id]);
}

/* Only the unit that a function is looked up in writes its entry, so no two threads do. */
static void note_entries(struct lines *lines, const struct compile_unit *unit)
{
	const struct line_row *rows = unit->rows.v;

	for (size_t i = 0; i < unit->rows.n;) {
		struct span span = spans_find(&lines->binary->symtab.spans, rows[i].address);

		if (span.id != NO_ID && span.start == rows[i].address &&
		    lines->binary->symtab.symbols.v[span.id].address == span.start &&
		    spans_find(&lines->unit_at, span.start).id == unit - lines->units.v)
			lines->entries[span.id] = (struct entry){ rows[i].line, rows[i].file };
		do
			i++;
		while (i < unit->rows.n && rows[i].address < span.end);
	}
}

static void load(struct lines *lines, struct worker *worker, struct compile_unit *unit)
{
	/* Start afresh now and then, to use the same memory again. A shared file is slow to reopen.
	 */
	if (!worker->dwarf ||
	    (worker->rows > ROWS_PER_UNIT * lines->units.n && !lines->has_shared_file)) {
		dwarf_end(worker->dwarf);
		*worker = (struct worker){ dwarf_begin_elf(lines->elf, DWARF_C_READ, NULL), 0 };
	}
	unit_load(unit, worker->dwarf, lines->binary, lines->inlines);
	note_entries(lines, unit);
	worker->rows += unit->rows.n;
	unit->loaded = true;
}

static void load_wanted(void *context, unsigned worker, size_t index)
{
	struct lines *lines = context;

	load(lines, &lines->workers[worker], lines->wanted.v[index]);
}

static void start_loading(struct lines *lines)
{
	if (!lines->loading)
		lines->loading =
			parallel_start(lines->wanted.n, MIN(parallel_processors(), WORKERS_MAX),
				       load_wanted, lines);
}

void lines_load_wanted(struct lines *lines)
{
	start_loading(lines);
	finish_loading(lines);
}

/* Other threads go on to the rest of the wanted units, while this one uses what is there. */
static void await(struct lines *lines, struct compile_unit *unit)
{
	if (!unit->wanted) {
		load(lines, lines->workers, unit);
		return;
	}
	start_loading(lines);
	while (!unit->loaded && parallel_help(lines->loading))
		continue;
	if (!unit->loaded)
		finish_loading(lines);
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

static struct str show_file(struct lines *lines, const struct compile_unit *unit, const char *raw)
{
	struct str directory =
		unit->directory && *unit->directory ? str_of(unit->directory) : STR(".");
	struct str name = escape(&lines->arena, resolve(&lines->arena, directory, str_of(raw))),
		   root = lines->root;

	if (root.len && str_starts(name, root) && str_starts(str_from(name, root.len), STR("/")))
		return str_from(name, root.len + 1);
	return name;
}

static inline struct str file_name(struct lines *lines, struct compile_unit *unit, uint32_t file)
{
	if (file >= unit->files.n)
		return STR("");
	if (!unit->files.v[file].shown.p)
		unit->files.v[file].shown = show_file(lines, unit, unit->files.v[file].raw);
	return unit->files.v[file].shown;
}

/* The first row past @address. Addresses mostly rise, so it is mostly soon after the last one. */
static size_t row_after(struct compile_unit *unit, uint64_t address)
{
	const struct line_row *rows = unit->rows.v;
	size_t from = unit->last_row, n = unit->rows.n, step = 2;

	if (from < n && rows[from].address <= address) {
		for (; step < n - from && rows[from + step].address <= address; step *= 2)
			from += step;
		from += count_up_to(rows + from, MIN(step, n - from), sizeof(*rows), address);
	} else {
		from = count_up_to(rows, from, sizeof(*rows), address);
	}
	unit->last_row = from - (from > 0);
	for (size_t ahead = ROWS_AHEAD / 2; ahead < ROWS_AHEAD && from + ahead < n; ahead += 4)
		prefetch(&rows[from + ahead]);
	return from;
}

/* The place of @address, but for its file and line. */
ALWAYS_INLINE struct place place_in_unit(struct lines *lines, struct span span, uint64_t address)
{
	if (span.id == NO_ID)
		return (struct place){ .end = span.end, .call = NO_ID };

	struct compile_unit *unit = &lines->units.v[span.id];

	if (!unit->loaded)
		await(lines, unit);

	struct span call = spans_find(&unit->innermost, address);

	return (struct place){ .end = MIN(span.end, call.end), .call = call.id, .unit = unit };
}

struct place lines_at(struct lines *lines, uint64_t address)
{
	struct place place = place_in_unit(
		lines, spans_find_again(&lines->unit_at, &lines->last_unit, address), address);

	if (!place.unit)
		return place;

	struct compile_unit *unit = place.unit;
	size_t next = row_after(unit, address);

	if (next < unit->rows.n)
		place.end = MIN(place.end, unit->rows.v[next].address);
	if (next) {
		place.file = file_name(lines, unit, unit->rows.v[next - 1].file);
		place.line = unit->rows.v[next - 1].line;
	}
	return place;
}

struct place lines_at_entry(struct lines *lines, const struct symbol *function)
{
	const struct entry *entry = &lines->entries[function - lines->binary->symtab.symbols.v];
	uint64_t address = function->address;
	struct place place = place_in_unit(lines, spans_find(&lines->unit_at, address), address);

	if (!place.unit || !entry->line)
		return lines_at(lines, address);
	place.file = file_name(lines, place.unit, entry->file);
	place.line = entry->line;
	place.end = address + 1;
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

	if (!declared->loaded && dwarf_offdie(lines->dwarf, place.unit->offset, &die)) {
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

static struct str show_function(struct lines *lines, const char *raw)
{
	if (!*raw)
		return STR("[unknown]");

	uint32_t id = names_add(&lines->raw_names, str_of(raw));

	if (id == lines->names.n)
		vec_add(&lines->names, demangle(&lines->binary->symtab.naming,
						lines->raw_names.keys.v[id], &lines->arena));
	return lines->names.v[id];
}

struct str lines_step_out(struct lines *lines, struct place *place)
{
	const struct inlined_call *call = &place->unit->calls.v[place->call];
	struct unit_name *name = &place->unit->functions.v[call->function];

	if (!name->shown.p)
		name->shown = show_function(lines, name->raw);
	place->file = file_name(lines, place->unit, call->file);
	place->line = call->line;
	place->call = call->parent;
	return name->shown;
}

const char *lines_damage(struct lines *lines)
{
	finish_loading(lines);
	vec_each(unit, &lines->units) {
		if (unit->damage)
			return unit->damage;
	}
	return NULL;
}
