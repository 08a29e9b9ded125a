#include "symbolize/module.h"

#include "base/escape.h"
#include "binary/units.h"
#include "symbolize/fit.h"

struct module *modules_find(struct modules *modules, struct str name)
{
	uint32_t id = names_add(&modules->names, name);

	if (id == modules->list.n) {
		struct module *module = mem_zero(1, sizeof(*module));

		module->name = module->facts.path = modules->names.keys.v[id];
		vec_add(&modules->list, module);
	}
	return modules->list.v[id];
}

static int emit_facts(struct modules *modules, const struct module *module, struct error *err)
{
	struct module_facts facts = module->facts;

	facts.path = module->name;
	if (module->binary && module->binary->build_id.len)
		facts.build_id = module->binary->build_id;
	if (module->binary)
		facts.source = module->lines ? lines_root(module->lines) : STR("");
	if (module->binary && module->binary->machine && module->given &&
	    str_starts(module->name, STR("[")))
		facts.binary = escape(&modules->arena, str_of(module->binary->path));
	if (!module->has_facts && !facts.build_id.len && !facts.source.len && !facts.binary.len)
		return 0;
	return sink_module(modules->next, &facts, err);
}

static int check_build_id(const struct modules *modules, const struct module *module,
			  struct error *err)
{
	const struct binary *binary = module->binary;

	if (!binary || modules->options->force ||
	    !build_ids_differ(binary->build_id, module->facts.build_id))
		return 0;
	return error_set(err,
			 "%s: not the binary that was profiled: its build id is %.*s, not %.*s; "
			 "--force overrides",
			 binary->path, STR_FMT(binary->build_id), STR_FMT(module->facts.build_id));
}

/* A profile from another machine names system libraries that exist here too, in other builds. */
static bool is_incidental(const struct modules *modules, const struct module *module)
{
	struct str path = module->facts.path;

	return !module->given && (modules->search->binaries.n || str_starts(path, STR("/usr/")) ||
				  str_starts(path, STR("/lib")) || str_starts(path, STR("/bin/")) ||
				  str_starts(path, STR("/sbin/")));
}

int module_open(struct modules *modules, struct module *module, struct error *err)
{
	const struct symbolize_options *options = modules->options;
	struct found found;

	module->searched = true;
	if (search_find(modules->search,
			module->facts.binary.len && !modules->search->kernel ? module->facts.binary
									     : module->facts.path,
			module->facts.build_id, &found, err) < 0)
		return -1;
	module->binary = found.binary;
	module->given = found.given;
	if (check_build_id(modules, module, err) < 0) {
		if (!is_incidental(modules, module))
			return -1;
		module->binary = NULL;
		error_set(err, "the file of that name is another build");
	}
	if (!module->binary) {
		module->missing = arena_copy(&modules->arena, str_of(err->text)).p;
		return emit_facts(modules, module, err);
	}
	/* Brackets stay, and a list of symbols is not the module's file. */
	if (!str_starts(module->name, STR("[")) && module->binary->machine)
		module->name =
			escape(&modules->arena, str_without_dot(str_of(module->binary->path)));
	module->callsites = callsites_create(module->binary);
	if (options->lines)
		module->lines = lines_open(module->binary, options->inlines);
	return emit_facts(modules, module, err);
}

static int take_facts(struct modules *modules, const struct module_facts *facts, struct error *err)
{
	struct module *module = modules_get(modules, facts->path);
	struct module_facts before = module->facts;

	module->facts = *facts;
	module->has_facts = true;
	if (!module->searched && build_ids_differ(before.build_id, facts->build_id) &&
	    !modules->options->force)
		return error_set(
			err,
			"the stream holds two builds of %.*s; symbolize each profile by itself",
			STR_FMT(facts->path));
	if (!facts->build_id.len)
		module->facts.build_id = before.build_id;
	if (!facts->pointer) {
		module->facts.pointer = before.pointer;
		module->facts.big_endian = before.big_endian;
	}
	if (!module->searched)
		return 0;
	return check_build_id(modules, module, err) < 0 ? -1 : emit_facts(modules, module, err);
}

static int take_histogram(struct modules *modules, struct histogram *hist, struct error *err)
{
	struct module *module = modules_get(modules, hist->module);
	struct loaded_range range = { .low = hist->low, .high = hist->high };

	if (!module->searched && module_open(modules, module, err) < 0)
		return -1;
	if (module->binary && histogram_fit(hist, module->binary, &range.shift, err) < 0 &&
	    !modules->options->force)
		return error_set(err, "%s; --force overrides", err->text);
	if (hist->module.len)
		range.shift = 0;
	else if (ranges_add(&modules->ranges, range, err) < 0)
		return -1;
	hist->module = module->name;
	hist->low -= range.shift;
	hist->high -= range.shift;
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

static bool find_base(struct module *module)
{
	const struct symbol *symbol = symtab_find(&module->binary->symtab, module->anchor);

	if (symbol) {
		module->base = symbol->address;
		return true;
	}
	/* A kernel's _text starts its first executable segment too. */
	vec_each(segment, &module->binary->segments) {
		if (segment->executable) {
			bool round = str_eq(module->anchor, ANCHOR_SEGMENT) && segment->align;

			module->base =
				segment->address - (round ? segment->address % segment->align : 0);
			return true;
		}
	}
	return false;
}

bool module_resolve_offset(struct module *module, struct frame *frame)
{
	struct str anchor = frame->anchor;

	if (!anchor.len && !module->has_facts && str_eq(module->name, STR("[kernel]")))
		anchor = STR("_text");
	if (anchor.len) {
		if (!str_eq(anchor, module->anchor)) {
			module->anchor = names_keep(&module->anchors, anchor);
			module->has_base = find_base(module);
		}
		if (!module->has_base)
			return false;
		frame->address += module->base;
	} else if (!binary_address_of(module->binary, frame->address, &frame->address)) {
		return false;
	}
	frame->address_kind = ADDRESS_LINKED;
	return true;
}

static void explain(const struct modules *modules, const struct module *module, struct error *err)
{
	const struct binary *binary = module->binary;

	if (module->lost_names && !str_eq(module->name, UNKNOWN_FUNCTION))
		error_warn(err, "no binary for %.*s, so its samples are [unknown]: %s",
			   STR_FMT(module->name), module->missing);
	if (binary && modules->options->lines && !module->lines &&
	    (module->given || modules->list.n == 1))
		error_warn(err, "%s has no line information; %s", binary->path,
			   units_why_none(module->binary));
	if (binary && module->lines && lines_damage(module->lines))
		error_warn(err, "%s: some debug information is missing: %s", binary->path,
			   lines_damage(module->lines));
}

int modules_finish(struct modules *modules, struct error *err)
{
	vec_each(module, &modules->list) {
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

		names_free(&(*module)->anchors);
		free(*module);
	}
	vec_free(&modules->list);
	vec_free(&modules->ranges.list);
	names_free(&modules->names);
	arena_free(&modules->arena);
}
