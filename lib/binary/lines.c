#include "binary/lines.h"

#include <dwarf.h>

#include "base/escape.h"
#include "binary/units.h"

#define ROWS_AHEAD 64

struct lines {
	struct units units;
	struct span last_unit;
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

struct lines *lines_open(struct binary *binary, bool inlines)
{
	struct lines *lines = mem_zero(1, sizeof(*lines));

	if (!units_open(&lines->units, binary, inlines)) {
		lines_close(lines);
		return NULL;
	}
	vec_each(unit, &lines->units.list) {
		if (unit->directory && unit->directory[0] == '/')
			narrow_root(&lines->root, str_of(unit->directory));
	}
	lines->root = escape(&lines->arena, lines->root);
	return lines;
}

void lines_close(struct lines *lines)
{
	if (!lines)
		return;
	units_close(&lines->units);
	vec_each(declared, &lines->declared) {
		spans_free(&declared->functions);
		vec_free(&declared->places);
	}
	vec_free(&lines->declared);
	vec_free(&lines->names);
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
	units_want(&lines->units, address);
}

void lines_load_wanted(struct lines *lines)
{
	units_start_loading(&lines->units);
	units_finish_loading(&lines->units);
}

static bool is_under(struct str name, struct str directory)
{
	return str_starts(name, directory) && str_starts(str_from(name, directory.len), STR("/"));
}

/* The relative @name without each "x/../" in it, unless x is a symbolic link. */
static struct str without_detours(struct arena *arena, struct str directory, struct str name)
{
	if (!memmem(name.p, name.len, "/../", 4))
		return name;

	char *start = arena_alloc(arena, directory.len + name.len + 3);
	char *first = put_str(put_str(start, directory), STR("/")), *to = first;
	struct stat status;

	while (name.len) {
		struct str step = str_cut(&name, '/'),
			   so_far = str_between(first, to - (to > first));
		struct str last = str_basename(so_far);

		if (str_eq(step, STR("..")) && last.len && !str_eq(last, STR("..")) &&
		    !str_eq(last, STR("."))) {
			to[-1] = '\0';
			if (lstat(start, &status) < 0 || !S_ISLNK(status.st_mode)) {
				to -= last.len + 1;
				continue;
			}
			to[-1] = '/';
		}
		to = put_str(put_str(to, step), STR("/"));
	}
	return str_between(first, to - (to > first));
}

/* @name as seen from @directory. One that was absolute stays as it is: it may cross links. */
static struct str resolve(struct arena *arena, struct str directory, struct str name)
{
	/* libdw has already put the directory before some names. */
	if (is_under(name, directory))
		name = str_from(name, directory.len + 1);
	else if (str_is_absolute(name))
		return name;
	name = without_detours(arena, directory, str_without_dot(name));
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

	if (root.len && is_under(name, root))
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

	struct compile_unit *unit = &lines->units.list.v[span.id];

	if (!unit->loaded)
		units_await(&lines->units, unit);

	struct span call = spans_find(&unit->innermost, address);

	return (struct place){ .end = MIN(span.end, call.end), .call = call.id, .unit = unit };
}

struct place lines_at(struct lines *lines, uint64_t address)
{
	struct place place = place_in_unit(
		lines, spans_find_again(&lines->units.at, &lines->last_unit, address), address);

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
	const struct entry *entry =
		&lines->units.entries[function - lines->units.binary->symtab.symbols.v];
	uint64_t address = function->address;
	struct place place = place_in_unit(lines, spans_find(&lines->units.at, address), address);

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
	vec_extend(&lines->declared, lines->units.list.n);

	struct declarations *declared = &lines->declared.v[place.unit - lines->units.list.v];

	if (!declared->loaded && dwarf_offdie(lines->units.dwarf, place.unit->offset, &die)) {
		dwarf_getfuncs(&die, add_declaration,
			       &(struct declaration_walk){ lines->units.binary, declared }, 0);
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
		vec_add(&lines->names, demangle(&lines->units.binary->symtab.naming,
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
	units_finish_loading(&lines->units);
	vec_each(unit, &lines->units.list) {
		if (unit->damage)
			return unit->damage;
	}
	return NULL;
}
