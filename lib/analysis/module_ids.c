#include "analysis/module_ids.h"

static struct module_path *path_entry(struct module_ids *ids, struct str path)
{
	uint32_t id = strings_add(&ids->paths, path);

	vec_extend(&ids->by_path, ids->paths.keys.n);
	return &ids->by_path.v[id];
}

void module_ids_add_facts(struct module_ids *ids, const struct module_facts *facts)
{
	if (!facts->build_id.len)
		return;

	struct module_path *entry = path_entry(ids, facts->path);
	uint32_t build = strings_add(&ids->builds, facts->build_id);

	vec_extend(&ids->by_build, ids->builds.keys.n);
	entry->build = build + 1;
	if (!ids->by_build.v[build])
		ids->by_build.v[build] = entry->module;
}

void module_ids_look_up(struct module_ids *ids, struct strings *modules, struct str path)
{
	struct module_path *entry = path_entry(ids, path);

	if (!entry->module) {
		uint32_t *of_build =
			entry->build ? &ids->by_build.v[entry->build - 1] : &entry->module;

		if (!*of_build)
			*of_build = strings_add(modules, path) + 1;
		entry->module = *of_build;
	}
	ids->last_path = ids->paths.keys.v[entry - ids->by_path.v];
	ids->last_module = entry->module - 1;
}

void module_ids_settle_names(const struct module_ids *ids, struct strings *modules)
{
	for (size_t i = 0; i < ids->by_path.n; i++) {
		if (!ids->by_path.v[i].module)
			continue;

		struct str path = ids->paths.keys.v[i];
		struct str *name = &modules->keys.v[ids->by_path.v[i].module - 1];

		if (path.len > name->len || (path.len == name->len && str_cmp(path, *name) < 0))
			*name = path;
	}
}

void module_ids_free(struct module_ids *ids)
{
	strings_free(&ids->paths);
	strings_free(&ids->builds);
	vec_free(&ids->by_path);
	vec_free(&ids->by_build);
}
