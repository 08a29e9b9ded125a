#include "unwind/rules.h"

#include "symbolize/find.h"

void rules_free(struct rules *rules)
{
	free(rules->recent);
	vec_each(rule, &rules->list)
		free((*rule)->frame);
	vec_each(module, &rules->modules)
		unwind_tables_close(module->tables);
	vec_free(&rules->list);
	vec_free(&rules->modules);
	strings_free(&rules->module_keys);
	pairs_free(&rules->places);
	arena_free(&rules->arena);
}

uint32_t rules_module(struct rules *rules, const struct module_facts *facts)
{
	char *key = mem_printf("%.*s\t%.*s", STR_FMT(facts->path), STR_FMT(facts->build_id));
	uint32_t id = strings_add(&rules->module_keys, str_of(key));

	free(key);
	if (id < rules->modules.n)
		return id;

	struct module_facts kept = { .path = arena_copy(&rules->arena, facts->path),
				     .build_id = arena_copy(&rules->arena, facts->build_id),
				     .release = arena_copy(&rules->arena, facts->release),
				     .mtime = facts->mtime };

	vec_add(&rules->modules, (struct unwind_module){ .facts = kept });
	return id;
}

static void open_module(struct rules *rules, struct unwind_module *module, const struct abi *abi)
{
	struct error err = {};
	struct found found;

	module->sought = true;
	if (search_find(rules->search, &module->facts, &found, &err) < 0) {
		rules->failure = err;
		found.binary = nullptr;
	}

	struct binary *binary = found.binary;
	bool lacks_id = binary && linker_build_id(module->facts.build_id).len &&
			!linker_build_id(binary->build_id).len && !rules->search->force;

	module->other_build = found.other_build || lacks_id;
	if (!binary)
		module->why_missing = arena_copy(&rules->arena, str_of(err.text)).p;
	else if (lacks_id)
		module->why_missing = "it has no build id";
	else if (binary_is_debug_file(binary))
		module->why_missing = "there is only its debug file";
	else if (!binary->is_elf || binary->machine != abi->machine || binary->pointer != 8 ||
		 !binary->segments.n)
		module->why_missing = "the file is for another machine";
	else
		module->tables = unwind_tables_open(binary, abi);
	module->binary = binary;
}

static struct rule work_out(struct rules *rules, const struct abi *abi, struct code_location at,
			    bool exact)
{
	uint64_t address;

	if (at.module == NO_ID)
		return frame_pointer_rule(abi);

	struct unwind_module *module = &rules->modules.v[at.module];

	if (!module->sought)
		open_module(rules, module, abi);
	if (!module->tables)
		return (struct rule){ .kind = RULE_NO_BINARY };
	if (!binary_address_of(module->binary, at.offset, &address))
		return (struct rule){ .kind = RULE_NO_TABLE };
	return unwind_tables_rule(module->tables, address + !exact, exact);
}

static const struct rule *look_up(struct rules *rules, const struct abi *abi,
				  const struct code_map *map, uint64_t pc, bool exact)
{
	static const struct rule no_code = { .kind = RULE_NO_CODE, .module = NO_ID };
	struct code_location at;

	if (!map->locate(map, pc - !exact, &at))
		return &no_code;

	uint64_t kind = (uint64_t)abi->machine << 1 | exact;
	uint32_t id = pairs_add(&rules->places, kind << 32 | at.module,
				at.module == NO_ID ? 0 : at.offset);

	if (id == rules->list.n) {
		struct rule *rule = arena_alloc(&rules->arena, sizeof(*rule));

		*rule = work_out(rules, abi, at, exact);
		rule->module = at.module;
		vec_add(&rules->list, rule);
	}
	return rules->list.v[id];
}

const struct rule *rules_find(struct rules *rules, const struct abi *abi,
			      const struct code_map *map, uint64_t pc, bool exact)
{
	if (!rules->recent)
		rules->recent = mem_zero(2 * RECENT_RULES, sizeof(*rules->recent));

	struct recent_rule *recent =
		&rules->recent[exact * RECENT_RULES + hash_pair(pc, map->id) % RECENT_RULES];

	if (recent->pc != pc || recent->map != map->id || !recent->rule)
		*recent = (struct recent_rule){ map->id, pc, look_up(rules, abi, map, pc, exact) };
	return recent->rule;
}

void rules_forget_maps(struct rules *rules)
{
	free(rules->recent);
	rules->recent = nullptr;
}
