#include "stream/whole_names.h"

#include "name/shorten.h"

void whole_names_add(struct whole_names *names, const struct fact *fact)
{
	if (fact->kind == FACT_NAME && fact->name.text.len &&
	    strings_add(&names->hashes, fact->name.hash) == names->texts.n)
		vec_add(&names->texts, arena_copy(&names->hashes.arena, fact->name.text));
}

void whole_names_add_all(struct whole_names *names, const struct facts *facts)
{
	vec_each(fact, &facts->list)
		whole_names_add(names, fact);
}

struct str whole_names_find(struct whole_names *names, struct str name)
{
	struct arena *arena = &names->hashes.arena;
	struct str marks, hash = bounded_name_hash(name, &marks);

	if (!hash.len)
		return name;

	uint32_t id = strings_find(&names->hashes, hash);

	if (id == NO_ID) {
		if (!names->missing.len)
			names->missing = arena_copy(arena, name);
		return name;
	}
	return marks.len ? arena_printf(arena, "%.*s%.*s", STR_FMT(names->texts.v[id]),
					STR_FMT(marks))
			 : names->texts.v[id];
}

void whole_names_warn_missing(const struct whole_names *names, const struct error *err)
{
	if (names->missing.len)
		error_warn(
			err,
			"the stream has no #name line for '%.*s', so shortened names stand in for "
			"whole ones; let the '#' lines pass through grep and awk",
			STR_FMT(names->missing));
}

void whole_names_free(struct whole_names *names)
{
	strings_free(&names->hashes);
	vec_free(&names->texts);
}
