#include "symbolize/libraries.h"

#include "base/file.h"
#include "base/output.h"
#include "binary/build_id_cache.h"
#include "binary/function_names.h"
#include "binary/imports.h"
#include "binary/open.h"

#define PAGE 4096

struct libraries {
	struct search *search;
	struct binary *program;
	struct imports imports;
	bool *sampled; /* by the program's symbols */

	/* These are filled in at the first call into a library. */
	bool searched;
	VEC(struct binary *) found;
	struct strings exports;
	VEC(struct pair) definitions; /* by export: positions in `found` and in its symbols */
};

/* The C library, its loader and the compiler's runtime, which every program calls. */
static bool is_runtime(const char *soname)
{
	static const char *const prefixes[] = { "libc.",     "ld-",	    "ld.",    "ld64.",
						"libgcc_s.", "libpthread.", "libdl.", "librt." };

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
		if (str_starts(str_of(soname), str_of(prefixes[i])))
			return true;
	}
	return false;
}

struct libraries *libraries_create(struct search *search, struct binary *program)
{
	if (!program->is_elf || !machine_find(program->machine))
		return nullptr;

	struct libraries *libraries = mem_zero(1, sizeof(*libraries));
	bool has_others = false;

	*libraries = (struct libraries){ .search = search, .program = program };
	imports_load(&libraries->imports, program);
	vec_each(library, &libraries->imports.needed)
		has_others |= !is_runtime(library->soname);
	if (!has_others) {
		libraries_destroy(libraries);
		return nullptr;
	}
	imports_load_versions(&libraries->imports, program);
	libraries->sampled = mem_zero(program->symtab.symbols.n, sizeof(bool));
	return libraries;
}

void libraries_destroy(struct libraries *libraries)
{
	if (!libraries)
		return;
	imports_free(&libraries->imports);
	free(libraries->sampled);
	vec_free(&libraries->found);
	strings_free(&libraries->exports);
	vec_free(&libraries->definitions);
	free(libraries);
}

/* The linker name that a PLT stub leads to; empty for any other function. */
static struct str import_of_stub(const struct symbol *function)
{
	return (struct str){ function->raw,
			     function->flags & SYMBOL_PLT ? strcspn(function->raw, "@") : 0 };
}

/* The linker name of the library function that @call calls; empty if it calls none. */
static struct str import_of(const struct call *call)
{
	if (call->kind == CALLEE_FUNCTION)
		return import_of_stub(call->function);
	return str_of(call->kind == CALLEE_IMPORT ? call->import : nullptr);
}

void libraries_note_sampled(struct libraries *libraries, const struct symbol *function)
{
	libraries->sampled[function->function] = true;
}

/* Mark in @called the library of @import. With no symbol version, any that has none may be it. */
static void mark_provider(const struct imports *imports, struct str import, bool *called)
{
	if (!import.len)
		return;

	uint32_t provider = imports_provider(imports, import);

	for (size_t i = 0; i < imports->needed.n; i++)
		called[i] |= provider == NO_ID ? !imports->needed.v[i].versioned : i == provider;
}

static bool are_all_marked(const struct imports *imports, const bool *called)
{
	for (size_t i = 0; i < imports->needed.n; i++) {
		if (!called[i] && !is_runtime(imports->needed.v[i].soname))
			return false;
	}
	return true;
}

static void mark_called(struct libraries *libraries, bool *called)
{
	const struct imports *imports = &libraries->imports;
	const struct symtab *tab = &libraries->program->symtab;
	struct calls calls = {};

	vec_each(span, &tab->spans.list) {
		const struct symbol *function = symtab_function(tab, span->id);

		if (!libraries->sampled[function->function] || are_all_marked(imports, called))
			continue;
		mark_provider(imports, import_of_stub(function), called);
		calls.list.n = 0;
		calls_find(libraries->program, binary_got(libraries->program), *span, &calls);
		vec_each(call, &calls.list)
			mark_provider(imports, import_of(call), called);
	}
	vec_free(&calls.list);
}

void libraries_explain(struct libraries *libraries, const struct error *err)
{
	const struct imports *imports = &libraries->imports;
	bool *called = mem_zero(imports->needed.n, sizeof(*called));
	struct output names = {};

	mark_called(libraries, called);
	for (size_t i = 0; i < imports->needed.n; i++) {
		if (called[i] && !is_runtime(imports->needed.v[i].soname))
			output_printf(&names, "%s%s", names.buffer.n ? ", " : "",
				      imports->needed.v[i].soname);
	}
	if (names.buffer.n)
		error_warn(err,
			   "the time that %s spent in %.*s is missing, as a gmon file covers no "
			   "shared library; prof-record measures it",
			   libraries->program->path, STR_FMT(output_bytes(&names)));
	output_free(&names);
	free(called);
}

/* Add @soname under each of the @directories, which colons divide. @home stands for $ORIGIN. */
static void add_directories(struct candidates *list, struct str directories, const char *home,
			    const char *soname)
{
	while (directories.len) {
		struct str directory = str_cut(&directories, ':');
		bool at_home = str_starts(directory, STR("$ORIGIN"));

		candidates_add(list, "%s%.*s/%s", at_home ? home : "",
			       STR_FMT(str_from(directory, at_home ? strlen("$ORIGIN") : 0)),
			       soname);
	}
}

/* Look where a library of the user's own would be. The system's are not built with -pg. */
static struct binary *find_library(const struct libraries *libraries, const char *soname)
{
	struct search *search = libraries->search;
	struct candidates list = { .arena = &search->arena };
	char *home = file_beside(libraries->program->path, ".");
	struct binary *library = nullptr;
	struct error ignored = {};

	vec_each(path, &search->binaries) {
		if (str_eq(str_basename(str_of(*path)), str_basename(str_of(soname))))
			vec_add(&list.paths, *path);
	}
	vec_each(directory, &search->directories)
		candidates_add(&list, "%s/%s", *directory, soname);
	if (strchr(soname, '/'))
		vec_add(&list.paths, soname);
	add_directories(&list, str_of(getenv("LD_LIBRARY_PATH")), home, soname);
	add_directories(&list, str_of(libraries->imports.run_path), home, soname);
	add_directories(&list, STR("$ORIGIN"), home, soname);
	for (size_t i = 0; !library && i < list.paths.n; i++)
		library = search_open(search, list.paths.v[i], &ignored);
	vec_free(&list.paths);
	free(home);
	return library && !binary_load_symbols(library, &ignored) ? library : nullptr;
}

static void load_exports(struct libraries *libraries)
{
	libraries->searched = true;
	vec_each(needed, &libraries->imports.needed) {
		struct binary *library = is_runtime(needed->soname)
						 ? nullptr
						 : find_library(libraries, needed->soname);

		for (size_t i = 0; library && i < library->symtab.symbols.n; i++) {
			const struct symbol *symbol = &library->symtab.symbols.v[i];

			if (symbol->flags & SYMBOL_GLOBAL &&
			    strings_add(&libraries->exports, str_of(symbol->raw)) ==
				    libraries->definitions.n)
				vec_add(&libraries->definitions,
					(struct pair){ libraries->found.n, i });
		}
		if (library)
			vec_add(&libraries->found, library);
	}
}

enum verdict {
	RULED_OUT,
	POSSIBLE,
	CONFIRMED
};

/* Whether @import is the function that called mcount at the run-time address @callee. */
static enum verdict judge(const struct libraries *libraries, struct str import, uint64_t callee)
{
	uint32_t id = strings_find(&libraries->exports, import);
	uint32_t provider = imports_provider(&libraries->imports, import);

	if (id == NO_ID)
		return provider != NO_ID && is_runtime(libraries->imports.needed.v[provider].soname)
			       ? RULED_OUT
			       : POSSIBLE;

	const struct binary *library = libraries->found.v[libraries->definitions.v[id].a];
	const struct symbol *function = &library->symtab.symbols.v[libraries->definitions.v[id].b];
	/* A library is loaded at a page boundary, so the low bits of an address survive. */
	uint64_t address = function->address + (callee - function->address) % PAGE;

	return library->calls_mcount && address < function->end && may_follow_call(library, address)
		       ? CONFIRMED
		       : RULED_OUT;
}

struct str libraries_name_callee(struct libraries *libraries, const struct call *calls, size_t n,
				 uint64_t callee)
{
	enum verdict best_verdict = RULED_OUT;
	struct str best = {};

	if (!libraries->searched)
		load_exports(libraries);
	for (const struct call *call = calls; call < calls + n; call++) {
		struct str import = import_of(call);
		enum verdict verdict = import.len ? judge(libraries, import, callee)
				       : call->kind == CALLEE_INDIRECT ? POSSIBLE
								       : RULED_OUT;

		if (verdict > best_verdict)
			best = import;
		else if (verdict == best_verdict && !str_eq(best, import))
			best.len = 0;
		best_verdict = MAX(best_verdict, verdict);
	}
	if (!best.len)
		return best;
	return symtab_demangle(&libraries->program->symtab,
			       arena_printf(&libraries->program->arena, "%.*s@plt", STR_FMT(best)));
}
