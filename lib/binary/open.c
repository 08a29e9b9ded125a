#include "binary/open.h"
#include "binary/got.h"

#include <link.h>
#include <sys/auxv.h>

#include "base/input.h"
#include "binary/load.h"

static struct binary *binary_create(const char *path, const struct binary_options *options)
{
	struct binary *binary = mem_zero(1, sizeof(*binary));

	binary->path = arena_copy(&binary->arena, str_of(path)).p;
	binary->options = *options;
	binary->symtab.naming.raw = options->raw_names;
	return binary;
}

void binary_close(struct binary *binary)
{
	if (!binary)
		return;
	elf_file_close(&binary->file);
	elf_file_close(&binary->debug);
	elf_file_close(&binary->minidebug);
	got_destroy(binary->got);
	symtab_free(&binary->symtab);
	vec_free(&binary->sections);
	vec_free(&binary->segments);
	vec_free(&binary->mappings);
	arena_free(&binary->arena);
	free(binary);
}

static struct binary *unless_failed(struct binary *binary, int rc)
{
	if (rc >= 0)
		return binary;
	binary_close(binary);
	return nullptr;
}

/* gprof's -a. Each local function becomes a part of the last global one in its section. */
static void merge_static_functions(struct binary *binary)
{
	struct symbol *symbols = binary->symtab.symbols.v;
	const struct symbol *global = nullptr;

	vec_each(span, &binary->symtab.spans.list) {
		struct symbol *symbol = &symbols[span->id];

		if (!symtab_is_function(&binary->symtab, symbol))
			continue;
		if (symbol->flags & SYMBOL_GLOBAL)
			global = symbol;
		else if (global && binary_section_at(binary, global->address) ==
					   binary_section_at(binary, symbol->address))
			symbol->function = global->function;
	}
	/* Cold parts and aliases follow their function. */
	vec_each(symbol, &binary->symtab.symbols) {
		if (symbol->function != NO_ID)
			symbol->function = symbols[symbol->function].function;
	}
}

/* Finish what a loader began, if its result @rc is no failure. */
static int index_symbols(struct binary *binary, int rc)
{
	if (rc < 0) {
		binary->symtab.symbols.n = 0;
		return -1;
	}
	binary_sort(binary);
	symtab_build(&binary->symtab);
	if (binary->options.no_static)
		merge_static_functions(binary);
	binary->has_symbols = true;
	return 0;
}

static int load_text_file(struct binary *binary, const char *path, bool is_jit_map,
			  struct error *err)
{
	struct input in = {};
	struct str text;
	int rc = input_open(&in, path, err) < 0 ? -1 : input_all(&in, &text, err);

	if (rc >= 0 && is_jit_map)
		load_jit_map(binary, text);
	else if (rc >= 0 && !load_linker_map(binary, path, text, err))
		rc = load_nm(binary, path, text, err);
	input_close(&in);
	input_free(&in);
	return rc;
}

/* A vDSO's weak aliases have the names of the C library's functions that call them. */
static void drop_weak_symbols(struct symtab *symtab)
{
	size_t kept = 0;

	vec_each(symbol, &symtab->symbols) {
		if (!(symbol->flags & SYMBOL_WEAK))
			symtab->symbols.v[kept++] = *symbol;
	}
	symtab->symbols.n = kept;
}

int binary_load_symbols(struct binary *binary, struct error *err)
{
	if (binary->has_symbols)
		return 0;

	int rc = binary->is_elf ? load_elf_symbols(binary, err) : 0;

	if (binary->options.is_vdso)
		drop_weak_symbols(&binary->symtab);
	if (!rc && binary->options.symbols) {
		binary->symtab.symbols.n = 0;
		rc = load_text_file(binary, binary->options.symbols, false, err);
	}
	return index_symbols(binary, rc);
}

struct binary *binary_open_headers(const char *path, const struct binary_options *options,
				   struct error *err)
{
	struct binary *binary = binary_create(path, options);
	int rc = elf_file_open(&binary->file, binary->path, err);

	if (rc > 0)
		load_elf_headers(binary);
	return unless_failed(binary, rc ? rc : load_with_bfd(binary, err));
}

struct binary *binary_open(const char *path, const struct binary_options *options,
			   struct error *err)
{
	struct binary *binary = binary_open_headers(path, options, err);

	return binary ? unless_failed(binary, binary_load_symbols(binary, err)) : nullptr;
}

struct binary *binary_open_vdso(const struct binary_options *options, struct error *err)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);

	if (!header) {
		error_set(err, "this system has no vDSO");
		return nullptr;
	}

	/* The section headers come last. */
	struct str image = { (const char *)header,
			     header->e_shoff + (size_t)header->e_shnum * header->e_shentsize };
	struct binary *binary = binary_create("[vdso]", options);
	int rc = elf_file_open_memory(&binary->file, binary->path, image, err);

	if (rc > 0)
		load_elf_headers(binary);
	return unless_failed(binary, rc);
}

struct binary *binary_open_symbols(const char *path, const struct binary_options *options,
				   struct error *err)
{
	struct binary *binary = binary_create(path, options);

	return unless_failed(binary,
			     index_symbols(binary, load_text_file(binary, path, false, err)));
}

struct binary *binary_open_kallsyms(const char *path, struct str text, const char *tag,
				    const struct binary_options *options, struct error *err)
{
	struct binary *binary = binary_create(path, options);
	int rc = tag ? load_kallsyms(binary, text, tag, err) : load_nm(binary, path, text, err);

	return unless_failed(binary, index_symbols(binary, rc));
}

struct binary *binary_open_jit_map(const char *path, struct error *err)
{
	struct binary *binary = binary_create(path, &(struct binary_options){ .raw_names = true });

	/* A function that was compiled several times is still one function. */
	binary->symtab.namesakes_are_one = true;
	return unless_failed(binary,
			     index_symbols(binary, load_text_file(binary, path, true, err)));
}
