#include "symbolize/module.h"

#include "base/escape.h"
#include "binary/build_id_cache.h"
#include "binary/dwarf_file.h"
#include "binary/open.h"
#include "symbolize/find.h"
#include "symbolize/load_bias.h"
#include "symbolize/mcount_check.h"
#include "symbolize/system_modules.h"

struct module *modules_find(struct modules *modules, struct str name)
{
	uint32_t id = strings_add(&modules->names, name);

	if (id == modules->list.n) {
		struct module *module = mem_zero(1, sizeof(*module));

		module->name = module->facts.path = modules->names.keys.v[id];
		vec_add(&modules->list, module);
	}
	return modules->list.v[id];
}

static int emit_facts(struct modules *modules, const struct module *module, struct error *err)
{
	const struct binary *binary = module->binary;
	struct module_facts facts = module->facts;

	facts.path = module->name;
	/* To add the build id of an unverified binary would let a later pass take it as proof. */
	if (binary && binary->build_id.len && (module->verified || !module->came_named) &&
	    (linker_build_id(binary->build_id).len || !linker_build_id(facts.build_id).len)) {
		facts.build_id = binary->build_id;
		facts.mtime = 0;
	}
	if (module->lines)
		facts.source = lines_root(module->lines);
	if (binary && binary->machine && module->given && str_starts(module->name, STR("[")))
		facts.binary = escape(&modules->arena, str_of(binary->path));
	if (!module->has_facts && !facts.build_id.len && !facts.source.len && !facts.binary.len)
		return 0;
	return sink_module(modules->next, &facts, err);
}

/*
 * Whether it is only a warning that another build lies at the module's path. A profile from another
 * machine names system libraries that exist here too, and a user who names binaries wants those.
 */
static bool may_be_another_build(const struct modules *modules, const struct module *module)
{
	struct str path = module->facts.path;

	return modules->search->binaries.n || str_starts(path, STR("/usr/")) ||
	       str_starts(path, STR("/lib")) || str_starts(path, STR("/bin/")) ||
	       str_starts(path, STR("/sbin/"));
}

static bool wants_lines(const struct modules *modules, const struct binary *binary)
{
	const char *holder = binary->debug.elf ? binary->debug.path : binary->path;

	return modules->options->lines && !(modules->options->no_system_lines &&
					    str_starts(str_of(holder), STR(SYSTEM_DEBUG_DIR "/")));
}

int module_open(struct modules *modules, struct module *module, struct error *err)
{
	struct found found;

	module->searched = true;
	if (search_find(modules->search, &module->facts, &found, err) < 0)
		return -1;
	if (found.other_build && !may_be_another_build(modules, module))
		return error_set(err, "%s; name the build that ran as an operand", err->text);
	if (found.binary && binary_load_symbols(found.binary, err) < 0) {
		if (found.given)
			return -1;
		found.binary = nullptr;
	}
	if (!found.binary) {
		module->missing = arena_copy(&modules->arena, str_of(err->text)).p;
		return emit_facts(modules, module, err);
	}

	struct binary *binary = module->binary = found.binary;

	module->given = found.given;
	module->stands_in = found.stands_in;
	module->verified =
		modules->search->force || binary_has_build_id(binary, module->facts.build_id);
	module->keeps_offsets =
		!binary->machine && !found.given && str_eq(module->name, KERNEL_MODULE);
	/* Rename the module to its binary's path, except for "[kernel]" and such, or a stand-in. */
	if (!str_starts(module->name, STR("[")) && binary->machine && !found.stands_in)
		module->name = escape(&modules->arena, str_without_dot(str_of(binary->path)));
	module->checks_mcount = !module->facts.path.len && binary->glibc_profiling &&
				binary->calls_mcount && !modules->search->force;
	module->callsites = callsites_create(binary);
	if (wants_lines(modules, binary))
		module->lines = lines_open(binary, modules->options->inlines);
	return emit_facts(modules, module, err);
}

/* Whether the facts that @module has now and had @before are of different builds. */
static bool are_two_builds(const struct modules *modules, const struct module *module,
			   const struct module_facts *before)
{
	const struct module_facts *now = &module->facts;

	if (modules->search->force)
		return false;
	if (!module->searched && build_ids_differ(before->build_id, now->build_id))
		return true;
	/* A date is weaker evidence, which a binary that the user named outweighs. */
	return before->mtime && now->mtime && before->mtime != now->mtime &&
	       !modules->search->binaries.n;
}

static int take_facts(struct modules *modules, const struct module_facts *facts, struct error *err)
{
	struct module *module = modules_get(modules, facts->path);
	struct module_facts before = module->facts;

	module->facts = *facts;
	module->has_facts = true;
	if (are_two_builds(modules, module, &before))
		return error_set(
			err,
			"the stream holds two builds of %.*s; symbolize each profile by itself",
			STR_FMT(facts->path));
	if (!facts->build_id.len)
		module->facts.build_id = before.build_id;
	if (!facts->mtime)
		module->facts.mtime = before.mtime;
	if (!facts->pointer) {
		module->facts.pointer = before.pointer;
		module->facts.big_endian = before.big_endian;
	}
	if (!module->searched)
		return 0;
	if (module->binary &&
	    search_check_build_id(modules->search, module->binary, &module->facts, err) < 0)
		return error_set(err, "%s; --force overrides", err->text);
	return emit_facts(modules, module, err);
}

/* An LD_PROFILE file does not name its library. Make the operand that fits it the main program. */
static int choose_library(struct modules *modules, const struct module *program,
			  const struct histogram *hist, struct error *err)
{
	struct search *search = modules->search;
	const char *best = nullptr;

	vec_each(path, &search->binaries) {
		struct binary *binary = search_open(search, *path, err);

		if (!binary || binary_is_debug_file(binary) || !fits_ld_profile(hist, binary))
			continue;
		if (best && strcmp(best, *path) != 0)
			return error_set(
				err,
				"both %s and %s fit the LD_PROFILE file; name only its library",
				best, *path);
		best = *path;
	}
	if (best && program->binary && strcmp(best, program->binary->path) != 0)
		return error_set(err,
				 "the stream holds profiles of both %s and %s; "
				 "symbolize each by itself",
				 program->binary->path, best);
	search->program = best;
	return 0;
}

static int take_histogram(struct modules *modules, struct histogram *hist, struct error *err)
{
	struct module *module = modules_get(modules, hist->module);
	struct loaded_range range = { .low = hist->low, .high = hist->high };

	if (hist->origin == ORIGIN_LD_PROFILE && !hist->module.len &&
	    choose_library(modules, module, hist, err) < 0)
		return -1;
	if (!module->searched && module_open(modules, module, err) < 0)
		return -1;
	if (module->binary && load_bias_find(hist, module->binary, &range.bias, err) < 0 &&
	    !modules->search->force)
		return error_set(err, "%s; --force overrides", err->text);
	module->verified = true;
	if (hist->module.len)
		range.bias = 0;
	else if (ranges_add(&modules->ranges, range, err) < 0)
		return -1;
	module->checks_mcount &= hist->origin == ORIGIN_GNU && hist->whole_text;
	if (module->binary && hist->whole_text && hist->origin != ORIGIN_LD_PROFILE &&
	    !hist->module.len && !module->libraries)
		module->libraries = libraries_create(modules->search, module->binary);
	hist->module = module->name;
	hist->low -= range.bias;
	hist->high -= range.bias;
	return sink_histogram(modules->next, hist, err);
}

int modules_take_fact(struct modules *modules, const struct fact *fact, struct error *err)
{
	if (fact->kind != FACT_MODULE && fact->kind != FACT_HISTOGRAM)
		return sink_fact(modules->next, fact, err);

	struct fact kept = fact_copy(fact, &modules->arena);

	return fact->kind == FACT_MODULE ? take_facts(modules, &kept.module, err)
					 : take_histogram(modules, &kept.histogram, err);
}

static bool find_anchor(const struct binary *binary, struct str anchor, uint64_t *address)
{
	bool is_segment = str_eq(anchor, ANCHOR_SEGMENT);
	const struct symbol *symbol = is_segment ? nullptr : symtab_find(&binary->symtab, anchor);

	if (symbol) {
		*address = symbol->address;
		return true;
	}
	/* A stripped kernel has no _text, but that is where its first executable segment starts. */
	vec_each(segment, &binary->segments) {
		if (segment->executable) {
			uint64_t align = is_segment ? MAX(segment->align, 1) : 1;

			*address = segment->address / align * align;
			return true;
		}
	}
	return false;
}

bool module_resolve_offset(struct modules *modules, struct module *module,
			   const struct frame *frame, uint64_t *address)
{
	struct str anchor = frame->anchor;

	/* Version 1 streams gave the kernel's anchor only in a "#module" line. */
	if (!anchor.len && !module->has_facts && str_eq(module->name, KERNEL_MODULE))
		anchor = STR("_text");
	if (!anchor.len)
		return binary_address_of(module->binary, frame->address, address);
	if (!str_eq(anchor, module->anchor)) {
		module->anchor = strings_keep(&modules->anchors, anchor);
		module->has_anchor_address =
			find_anchor(module->binary, anchor, &module->anchor_address);
	}
	*address = module->anchor_address + frame->address;
	return module->has_anchor_address;
}

static void explain(const struct modules *modules, const struct module *module, struct error *err)
{
	struct binary *binary = module->binary;
	const char *damage = module->lines ? lines_damage(module->lines) : nullptr;

	if (module->lost_names && !str_eq(module->name, UNKNOWN_FUNCTION))
		error_warn(
			err, "no binary for %.*s, so its samples are [unknown]: %s%s",
			STR_FMT(module->name), module->missing,
			is_jit_map(module->name)
				? "; the runtime must write it, as node does with --perf-basic-prof"
				: "");
	if (!binary)
		return;
	if (binary->debug_problem || damage)
		error_warn(err, "%s: some debug information is missing: %s", binary->path,
			   binary->debug_problem ? binary->debug_problem : damage);
	else if (wants_lines(modules, binary) && !module->lines &&
		 (module->given || (modules->list.n == 1 && !module->stands_in)))
		error_warn(err, "%s has no line information; %s", binary->path,
			   dwarf_file_why_none(binary));
	if (module->libraries)
		libraries_explain(module->libraries, err);
}

int modules_finish(struct modules *modules, struct error *err)
{
	vec_each(module, &modules->list) {
		if ((*module)->checks_mcount && mcount_check_finish((*module)->binary, err) < 0)
			return -1;
		if (!(*module)->searched && emit_facts(modules, *module, err) < 0)
			return -1;
		explain(modules, *module, err);
	}
	return search_check_unchanged(modules->search, err);
}

void modules_free(struct modules *modules)
{
	vec_each(module, &modules->list) {
		lines_close((*module)->lines);
		callsites_destroy((*module)->callsites);
		libraries_destroy((*module)->libraries);
		free(*module);
	}
	vec_free(&modules->list);
	vec_free(&modules->ranges.list);
	strings_free(&modules->names);
	strings_free(&modules->anchors);
	arena_free(&modules->arena);
}
