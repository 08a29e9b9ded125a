#include "report/annotate/binaries.h"

#include <inttypes.h>

#include "base/parallel.h"
#include "binary/calls.h"
#include "binary/open.h"
#include "symbolize/find.h"

void binaries_add_modules(struct binaries *binaries, const struct profile *profile,
			  const struct facts *facts)
{
	binaries->has_blocks = profile->has_blocks;
	vec_each(path, &profile->modules.keys)
		vec_add(&binaries->modules, (struct module_code){ .facts.path = *path });
	vec_each(fact, &facts->list) {
		uint32_t number = fact->kind == FACT_MODULE
					  ? strings_find(&profile->modules, fact->module.path)
					  : NO_ID;

		if (number == NO_ID)
			continue;

		/* A module may have several facts, as when streams were joined. */
		struct module_facts *known = &binaries->modules.v[number].facts;
		struct str source = fact->module.source.len ? fact->module.source : known->source;

		if (fact->module.build_id.len || !known->build_id.len)
			*known = fact->module;
		known->source = source;
	}
}

void binaries_free(struct binaries *binaries)
{
	vec_each(module, &binaries->modules) {
		disassembly_close(module->disassembly);
		lines_close(module->lines);
		free(module->no_instructions);
		vec_free(&module->wanted);
	}
	vec_free(&binaries->modules);
	sources_free(&binaries->sources);
}

/* A missing binary is no failure: module->binary stays null, and @err has the reason. */
static int find_binary(struct search *search, struct module_code *module, struct error *err)
{
	struct found found;

	if (!module->facts.path.len && !search_has_program(search)) {
		error_set(err, NAME_THE_PROGRAM);
		return 0;
	}
	if (search_find(search, &module->facts, &found, err) < 0)
		return -1;
	if (found.other_build)
		return error_set(err, "%s; --force overrides", err->text);
	if (found.binary && binary_load_symbols(found.binary, err) < 0)
		return found.given ? -1 : 0;
	module->binary = found.binary;
	return 0;
}

struct module_code *binaries_open(struct binaries *binaries, uint32_t number, struct error *err)
{
	struct module_code *module = &binaries->modules.v[number];

	if (module->opened)
		return module;
	if (find_binary(binaries->search, module, err) < 0)
		return nullptr;
	if (!module->binary)
		module->no_instructions = mem_printf("no binary: %s", err->text);
	else if (binaries->has_blocks)
		module->block_hook =
			symtab_find(&module->binary->symtab, STR("__sanitizer_cov_trace_pc"));
	module->opened = true;
	return module;
}

struct lines *module_code_lines(struct module_code *module)
{
	if (module->lines_opened || !module->binary)
		return module->lines;
	module->lines_opened = true;
	module->lines = lines_open(module->binary, true);
	if (!module->lines)
		return nullptr;
	if (module->block_hook)
		lines_keep_codeless(module->lines);
	module->facts.source = lines_root(module->lines);
	return module->lines;
}

static void load_lines(void *context, unsigned, size_t index)
{
	struct module_code *module = ((struct module_code **)context)[index];
	struct lines *lines = module_code_lines(module);

	if (!lines)
		return;
	vec_each(address, &module->wanted)
		lines_want(lines, *address);
	lines_load_wanted(lines);
}

/* Inflating a library's debug file takes as long as reading a program's lines: do both at once. */
void binaries_load_lines(struct binaries *binaries)
{
	VEC(struct module_code *) modules = {};
	struct pairs taken = {};

	/* Two modules may have one binary, which only one thread at a time may use. */
	vec_each(module, &binaries->modules) {
		if (module->wanted.n &&
		    pairs_add(&taken, (uintptr_t)module->binary, 0) == modules.n)
			vec_add(&modules, module);
	}
	parallel_for(modules.n, parallel_processors(), load_lines, modules.v);
	pairs_free(&taken);
	vec_free(&modules);
}

struct disassembly *module_code_disassembly(struct module_code *module)
{
	struct error err = {};

	if (module->disassembly || module->no_instructions)
		return module->disassembly;
	module->disassembly = disassembly_open(module->binary, &err);
	if (!module->disassembly)
		module->no_instructions = mem_printf("%s", err.text);
	return module->disassembly;
}

bool module_code_lacks_mcount(struct module_code *module, const struct symbol *function)
{
	struct binary *binary = module->binary;
	struct calls calls = {};

	if (!binary->calls_mcount || !machine_find(binary->machine) || binary_is_debug_file(binary))
		return false;
	calls_find(binary, binary_got(binary), spans_find(&binary->symtab.spans, function->address),
		   &calls);
	vec_free(&calls.list);
	return !calls.calls_hook;
}

struct source *binaries_source(struct binaries *binaries, const struct module_code *module,
			       struct str file)
{
	const struct binary *binary = module->binary;
	struct source *source = sources_get(&binaries->sources, module->facts.source, file,
					    binary ? binary->path : nullptr);

	source->stale |=
		binary && !source->missing && source->modified > binary->file.opened.st_mtime;
	return source;
}

void binaries_explain(const struct binaries *binaries, const struct error *err)
{
	const struct source *missing = nullptr, *stale = nullptr, *cut = nullptr;
	size_t n_missing = 0, n_stale = 0, n_cut = 0;

	vec_each(source, &binaries->sources.list) {
		if ((*source)->missing && !n_missing++)
			missing = *source;
		if ((*source)->stale && !n_stale++)
			stale = *source;
		if (!(*source)->missing && (*source)->expected > (*source)->lines.n && !n_cut++)
			cut = *source;
	}
	if (missing)
		error_warn(err,
			   "no source for %zu file%s: %s%s; -I and --substitute say where to look",
			   n_missing, n_missing == 1 ? "" : "s", missing->missing,
			   n_missing == 1 ? "" : ", for one");
	if (stale)
		error_warn(err, "%s%s changed after the program was built, so lines may have moved",
			   stale->name.p, n_stale == 1 ? "" : " and other files");
	if (cut)
		error_warn(err,
			   "%s ends at line %zu but has code at line %" PRIu64
			   ", so it is not the file that was compiled%s",
			   cut->name.p, cut->lines.n, cut->expected,
			   n_cut == 1 ? "" : "; others are too short as well");
	vec_each(module, &binaries->modules) {
		if (module->lines && lines_damage(module->lines))
			error_warn(err, "%s: some debug information is missing: %s",
				   module->binary->path, lines_damage(module->lines));
	}
}
