#include "binary/units.h"

#include <dwarf.h>
#include <elfutils/libdwelf.h>

#include "base/file.h"
#include "base/parallel.h"
#include "binary/elf_file.h"

/* A new handle walks the headers of the units again, each at about the cost of this many rows. */
#define ROWS_PER_UNIT 64

static bool has_dwarf(Elf *elf)
{
	return elf &&
	       (elf_section_named(elf, ".debug_info") || elf_section_named(elf, ".zdebug_info"));
}

static void index_units(struct units *units)
{
	Dwarf_Die die;

	for (Dwarf_CU *cu = NULL;
	     !dwarf_get_units(units->dwarf, cu, &cu, NULL, NULL, &die, NULL);) {
		if (!die.cu || !die_add_ranges(&die, units->binary, &units->at, units->list.n))
			continue;

		const char *directory = die_own_string(&die, DW_AT_comp_dir);

		vec_add(&units->list, (struct compile_unit){ .offset = dwarf_dieoffset(&die),
							     .directory = directory });
	}
	/* Several units may claim one inline function. The linker kept the first. */
	for (size_t i = 0, n = units->at.list.n; i < n / 2; i++) {
		struct span *list = units->at.list.v, first = list[i];

		list[i] = list[n - 1 - i];
		list[n - 1 - i] = first;
	}
	spans_build(&units->at);
}

/* libdw opens the file that dwz leaves shared data in by itself, so see that it cannot block. */
static bool shared_file_is_safe(struct units *units)
{
	const struct binary *binary = units->binary;
	const char *name;
	const void *id;

	units->has_shared_file = dwelf_dwarf_gnu_debugaltlink(units->dwarf, &name, &id) > 0;
	if (!units->has_shared_file)
		return true;

	char *path = file_beside(binary->debug.elf ? binary->debug.path : binary->path, name);
	bool safe = !file_is_special(path);

	free(path);
	return safe;
}

static Elf *dwarf_holder(struct binary *binary)
{
	return has_dwarf(binary->file.elf) ? binary->file.elf : binary_debug_elf(binary);
}

const char *units_why_none(struct binary *binary)
{
	Elf *elf = dwarf_holder(binary);
	GElf_Chdr packing;

	if (!has_dwarf(elf))
		return binary->file.elf && elf_section_named(binary->file.elf, ".gnu_debuglink")
			       ? "its debug file is missing or of another build"
			       : "compile it with -g";
	if (gelf_getchdr(elf_section_named(elf, ".debug_info"), &packing))
		return "libelf cannot unpack its DWARF; objcopy --decompress-debug-sections can";
	return "its DWARF cannot be read";
}

bool units_open(struct units *units, struct binary *binary, bool inlines)
{
	Elf *elf = dwarf_holder(binary);
	GElf_Ehdr header;

	*units = (struct units){ .binary = binary, .inlines = inlines, .elf = elf };
	/* The DWARF of a relocatable file has no addresses yet. */
	if (!has_dwarf(elf) || !gelf_getehdr(elf, &header) || header.e_type == ET_REL)
		return false;
	units->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
	if (!units->dwarf || !shared_file_is_safe(units))
		return false;
	index_units(units);
	units->entries = mem_zero(binary->symtab.symbols.n, sizeof(*units->entries));
	return true;
}

void units_close(struct units *units)
{
	units_finish_loading(units);
	for (size_t i = 0; i < UNIT_WORKERS; i++)
		dwarf_end(units->workers[i].dwarf);
	dwarf_end(units->dwarf);
	vec_each(unit, &units->list)
		unit_free(unit);
	vec_free(&units->list);
	vec_free(&units->wanted);
	spans_free(&units->at);
	free(units->entries);
}

void units_want(struct units *units, uint64_t address)
{
	uint32_t id = spans_find(&units->at, address).id;

	if (id == NO_ID || units->list.v[id].wanted || units->list.v[id].loaded)
		return;
	units_finish_loading(units);
	units->list.v[id].wanted = true;
	vec_add(&units->wanted, &units->list.v[id]);
}

/* Only the unit that a function is looked up in writes its entry, so no two threads do. */
static void note_entries(struct units *units, const struct compile_unit *unit)
{
	const struct line_row *rows = unit->rows.v;

	for (size_t i = 0; i < unit->rows.n;) {
		struct span span = spans_find(&units->binary->symtab.spans, rows[i].address);

		if (span.id != NO_ID && span.start == rows[i].address &&
		    units->binary->symtab.symbols.v[span.id].address == span.start &&
		    spans_find(&units->at, span.start).id == unit - units->list.v)
			units->entries[span.id] = (struct entry){ rows[i].line, rows[i].file };
		do
			i++;
		while (i < unit->rows.n && rows[i].address < span.end);
	}
}

static void load(struct units *units, struct worker *worker, struct compile_unit *unit)
{
	/* A new handle uses the same memory again. But a shared file is slow to reopen. */
	if (!worker->dwarf ||
	    (worker->rows > ROWS_PER_UNIT * units->list.n && !units->has_shared_file)) {
		dwarf_end(worker->dwarf);
		*worker = (struct worker){ dwarf_begin_elf(units->elf, DWARF_C_READ, NULL), 0 };
	}
	unit_load(unit, worker->dwarf, units->binary, units->inlines);
	note_entries(units, unit);
	worker->rows += unit->rows.n;
	unit->loaded = true;
}

static void load_wanted(void *context, unsigned worker, size_t index)
{
	struct units *units = context;

	load(units, &units->workers[worker], units->wanted.v[index]);
}

void units_start_loading(struct units *units)
{
	if (!units->loading)
		units->loading =
			parallel_start(units->wanted.n, MIN(parallel_processors(), UNIT_WORKERS),
				       load_wanted, units);
}

void units_finish_loading(struct units *units)
{
	if (!units->loading)
		return;
	parallel_finish(units->loading);
	units->loading = NULL;
	units->wanted.n = 0;
}

void units_await(struct units *units, struct compile_unit *unit)
{
	if (!unit->wanted) {
		load(units, units->workers, unit);
		return;
	}
	units_start_loading(units);
	while (!unit->loaded && parallel_help(units->loading))
		continue;
	if (!unit->loaded)
		units_finish_loading(units);
}
