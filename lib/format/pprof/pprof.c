#include "format/pprof/pprof.h"

/* The types that need no unit in their name, apart from those that are counts. */
static const struct {
	const char *name, *type, *unit;
} usual[] = {
	{ "nanoseconds", "cpu", "nanoseconds" },       { "cpu-clock", "cpu-clock", "nanoseconds" },
	{ "task-clock", "task-clock", "nanoseconds" }, { "alloc_space", "alloc_space", "bytes" },
	{ "inuse_space", "inuse_space", "bytes" },     { "space", "space", "bytes" },
};

struct str pprof_unit_name(struct arena *arena, struct value_type type)
{
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		if (str_eq(type.type, str_of(usual[i].type)) &&
		    str_eq(type.unit, str_of(usual[i].unit)))
			return str_of(usual[i].name);
	}
	if (!type.unit.len || str_eq(type.unit, STR("count")))
		return type.type;
	return arena_printf(arena, "%.*s:%.*s", STR_FMT(type.type), STR_FMT(type.unit));
}

struct value_type pprof_value_type(struct str name)
{
	const char *colon = memrchr(name.p, ':', name.len);
	struct str unit = colon ? str_between(colon + 1, name.p + name.len) : STR("");

	for (size_t i = 0; i < ARRAY_SIZE(usual); i++) {
		if (str_eq(name, str_of(usual[i].name)))
			return (struct value_type){ str_of(usual[i].type), str_of(usual[i].unit) };
	}
	if (str_ends(unit, STR("seconds")) || str_ends(unit, STR("bytes")))
		return (struct value_type){ str_between(name.p, colon), unit };
	return (struct value_type){ name, STR("count") };
}

const struct format format_pprof = {
	.name = "pprof",
	.probe = pprof_probe,
	.read = pprof_read,
	.write = pprof_write,
	.file_names = (const char *const[]){ "*.pb", "*.pprof", nullptr },
	.binary = true,
	.arcs = ARCS_AS_STACKS,
	.knows = KNOWS_EVENT | KNOWS_UNIT,
};
