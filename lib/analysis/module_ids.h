/*
 * Numbers for the modules of a profile. Paths that have one build id are one module, as when a
 * gmon file says "prog" and a recording "/home/me/prog".
 */
#ifndef PROF_ANALYSIS_MODULE_IDS_H
#define PROF_ANALYSIS_MODULE_IDS_H
#include "stream/record.h"

struct module_path {
	uint32_t build;	 /* plus one; 0 if unknown */
	uint32_t module; /* plus one; 0 until a frame has this path */
};

/* Empty when zeroed. */
struct module_ids {
	struct strings paths, builds;
	VEC(struct module_path) by_path;
	VEC(uint32_t) by_build; /* the module, plus one */
	struct str last_path; /* of the last call to module_ids_find(), which gave `last_module` */
	uint32_t last_module;
};

/* Take note of the build id in @facts. It counts for a path that no frame has had yet. */
void module_ids_add_facts(struct module_ids *ids, const struct module_facts *facts);

void module_ids_look_up(struct module_ids *ids, struct strings *modules, struct str path);

/* The number in @modules of the module at @path, which is added if it is new. */
static inline uint32_t module_ids_find(struct module_ids *ids, struct strings *modules,
				       struct str path)
{
	if (!ids->last_path.p || !str_eq(ids->last_path, path))
		module_ids_look_up(ids, modules, path);
	return ids->last_module;
}

/* Name each of @modules by its longest path, whichever came first. Add none afterwards. */
void module_ids_settle_names(const struct module_ids *ids, struct strings *modules);

void module_ids_free(struct module_ids *ids);

#endif
